import pytest

from casetag.languages import get_language
from casetag.languages.detection import declared_foreign_language, foreign_language

ENGLISH, INDONESIAN, PLAIN = map(get_language, ("english", "indonesian", "plain"))
FOREIGN = {
    "French": "le soir on va dormir chez nos amis",
    "German": "er war mit dem rat der stadt nicht zufrieden",
    "Spanish": "Mañana vamos a hablar con el jefe porque no hay dinero.",
    "Dutch": "WE GAAN MORGEN MET DE TREIN NAAR HET STRAND",
    "Indonesian": "kami akan pergi ke pasar dengan ibu besok pagi",
    "Russian": "мы не знаем когда он придёт но это уже не важно",
    "Greek": "θα πάμε αύριο στη θάλασσα με το τρένο",
    "Chinese": "我们明天上午在公司开会讨论 iPhone 的价格",
    "Japanese": "明日の朝に東京駅で会いましょう",
    "another language": "rytoj važiuosime į kaimą aplankyti senelių nes jų seniai nematėme ir labai pasiilgome " * 2,
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_foreign_text_is_named_however_long(name):
    text = FOREIGN[name] + "\n"
    assert foreign_language(text, ENGLISH) == foreign_language(text * 10_000, ENGLISH) == name
    assert foreign_language(text, PLAIN) is None


@pytest.mark.parametrize(
    "text",
    [
        "",
        "merci beaucoup",
        "привет",
        "q j c l n y seven four two",
        "it has a certain je ne sais quoi",
        "play non je ne regrette rien by edith piaf",
        "ana de la cruz, juan del río, maría de los santos y el greco",
        "she wrote я не понимаю по-русски совсем on the board",
        "pt c/o sob x 3 d, hx chf, ef 35%, bp 140/90, no cp, na 135, cr 1.2, po bid",
        "𝐰𝐞 𝐦𝐞𝐭 𝐬𝐚𝐫𝐚𝐡 𝐢𝐧 𝐚𝐮𝐬𝐭𝐢𝐧 𝐥𝐚𝐬𝐭 𝐰𝐞𝐞𝐤 ¯\\_(ツ)_/¯",
        FOREIGN["French"] + " is what he said" + ", and then we all went back to the house" * 100,
    ],
    ids=lambda text: text[:20],
)
def test_english_with_foreign_parts_and_short_lines_pass(text):
    assert foreign_language(text, ENGLISH) is None


def test_what_is_foreign_depends_on_the_model():
    assert foreign_language(FOREIGN["Indonesian"], INDONESIAN) is None
    assert foreign_language("we met her at the station and then we left", INDONESIAN) == "English"


@pytest.mark.parametrize(
    ("declared", "name"),
    [
        *((code, None) for code in ("en", "en-US", "EN_gb", "eng", "English", "en_us.utf8", "US English", "", "und")),
        *((code, "French") for code in ("fr", "fr-CA", "fra", "french", "<|fr|>")),
        ("zh-Hans", "Chinese"),
        ("yo", "the language 'yo'"),
    ],
)
def test_a_declared_language(declared, name):
    assert declared_foreign_language(declared, ENGLISH) == name
