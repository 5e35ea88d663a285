"""Spoken English. `casetag.languages.spoken` says what each list is for."""

from casetag.languages.english_units import SYMBOLS, UNITS
from casetag.languages.language import words
from casetag.languages.spoken import (
    Amounts,
    Calendar,
    Fillers,
    Numerals,
    Phrases,
    Spelling,
    SpokenForms,
    Unit,
    numbered,
)

_POSSESSIVES = words("my your his her its our their")
_DETERMINERS = _POSSESSIVES | words("a an the this that these those every each any some another")
_SUBJECTS = words("i you he she it we they")
_PREPOSITIONS = words("of in on at to for from with by about into as than between through over under")
_CONJUNCTIONS = words("and but or so if when because while where which who what how why although unless whether")
_AUXILIARIES = words("is are was were am be been do does did have has had can could will would should may might must")
_FUNCTION_WORDS = _DETERMINERS | _SUBJECTS | _PREPOSITIONS | _CONJUNCTIONS | _AUXILIARIES
_FUNCTION_WORDS |= words("me him us them there here not n't 's 're 'm 've 'll 'd just")

_BELOW_HUNDRED = [*range(20), *range(20, 100, 10)]
_SCALES = [100, 10**3, 10**6, 10**9, 10**12]
_CARDINALS = numbered(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety""",
    _BELOW_HUNDRED,
)
_ORDINALS = numbered(
    """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
    sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth
    ninetieth""",
    _BELOW_HUNDRED[1:],
)
_ORDINAL_SCALES = numbered("hundredth thousandth millionth billionth trillionth", _SCALES)

_NUMERALS = Numerals(
    cardinals=_CARDINALS,
    ordinals=_ORDINALS,
    scales=numbered("hundred thousand million billion trillion", _SCALES),
    ordinal_scales=_ORDINAL_SCALES,
    short_scales={"k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9},
    digits={word: value for word, value in _CARDINALS.items() if value < 10} | {"oh": 0, "o": 0, "nought": 0},
    repeaters={"double": 2, "triple": 3},
    ordinal_endings=["th" if 10 < n < 14 else {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th") for n in range(100)],
    article="a",
    conjunction="and",
    point="point",
    fractions=Phrases({"and a half": "5", "and one half": "5", "and a quarter": "25", "and three quarters": "75"}),
    denominators=frozenset(f"{word}s" for word in [*_ORDINALS, *_ORDINAL_SCALES]) - {"firsts", "seconds"},
    of="of",
    minus=words("minus negative"),
    before_minus=words("""
        is was were are be been 's of at to a an from about around roughly approximately between and hit reached equals
    """),
    vague=words("few several couple many some per half"),
    portions=words("half quarter quarters third thirds tenth couple"),
    second="second",
    timed=words("""
        ad ads clip clips video videos spot spots commercial commercials delay pause break timeout interval intervals
        mark rule window pitch timer burst bursts
    """),
    ranked=words("quarter half responders graders party parties timers"),
    before_noun=_DETERMINERS | words("which what no good"),
)


_AMOUNTS = Amounts(
    units=Phrases(UNITS | SYMBOLS),
    symbols=SYMBOLS,
    cents={"cent": SYMBOLS["$"], "cents": SYMBOLS["$"], "pence": SYMBOLS["£"]},
    money_or_weight=dict.fromkeys(["pound", "pounds"], (SYMBOLS["£"], Unit("QUANTITY", "{} lb"))),
    money_cues=words("""
        cost costs price priced pay pays paid paying spend spent owe owes owed worth fee fine fined charge charged earn
        earns earned revenue revenues profit sales salary rent budget pence
    """),
    weight_cues=words("weigh weighs weighed weighing weight overweight heavier lighter lift lifted ounces"),
    range_links=words("to or through -"),
    between="between",
    over="over",
    attributive=words("""
        dollar euro pound increase decrease decline drop rise gain stake chance guarantee improvement reduction
        year month day hour mile meter basis
    """),
    idiomatic=_POSSESSIVES | words("no own which"),
    hedges=words("""
        a an the about around roughly approximately nearly almost some just only exactly more less than over under up to
        at least most close additional another
    """),
)

_MONTHS = numbered(
    "january february march april may june july august september october november december", range(1, 13)
)
_SHORT_MONTHS = numbered("jan feb mar apr jun jul aug sep sept oct nov dec", [1, 2, 3, 4, 6, 7, 8, 9, 9, 10, 11, 12])
_AM, _PM = ("AM", False), ("PM", True)

_CALENDAR = Calendar(
    months=_MONTHS | _SHORT_MONTHS | {f"{name}.": month for name, month in _SHORT_MONTHS.items()},
    verb_months=words("may march mar"),
    subjects=_SUBJECTS | words("that which who this one will would shall must can could should"),
    article="the",
    day_cues=words("""
        on by until till since from through of ended ending effective dated before after is was 's for
        monday tuesday wednesday thursday friday saturday sunday
    """),
    year_cues=words("in year fiscal circa since until till during by from of before after early late mid"),
    sure_year_cues=words("in year fiscal circa during"),
    price_cues=words("at cost costs pay pays paid only just price priced"),
    relative=words("before after ago later earlier prior since until to through and or between from next last"),
    decades=numbered(
        "hundreds tens twenties thirties forties fifties sixties seventies eighties nineties", range(0, 100, 10)
    ),
    periods={"q": 4, "h": 2},
    quarter="quarter",
    day_halves=Phrases(
        {"am": _AM, "a m": _AM, "a.m.": ("", False), "a.m": ("", False), "in the morning": ("", False)}
        | {"pm": _PM, "p m": _PM}
        | dict.fromkeys(["p.m.", "p.m", "in the afternoon", "in the evening", "tonight"], ("", True))
    ),
    o_clock=Phrases(dict.fromkeys(["o'clock", "oclock", "o clock"], "o'clock")),
    time_cues=words("at until till"),
    weak_time_cues=words("by around about from before after since 's is for"),
    not_after_time=words("a an per each apiece street avenue road"),
    before_hour=Phrases(
        {"half past": 30, "quarter past": 15, "quarter after": 15, "quarter to": -15, "twenty five past": 25}
        | {"five past": 5, "ten past": 10, "twenty past": 20}
    ),
    named_times={"noon": "12:00", "midday": "12:00", "midnight": "00:00"},
    after_verb_am="i",
)

_SPELLING = Spelling(
    terms=Phrases(
        {
            "covid nineteen": "COVID-19",
            "covid 19": "COVID-19",
            "covid - 19": "COVID-19",
            "four oh one k": "401(k)",
            "twenty four seven": "24/7",
            "fifty fifty": "50-50",
            "twenty twenty vision": "20/20 vision",
            "twenty twenty hindsight": "20/20 hindsight",
            "ten k": "10K",
            "form ten k": "Form 10-K",
            "ten q": "10-Q",
            "eight k": "8-K",
            "w two": "W-2",
            "two d": "2D",
            "three d": "3D",
            "four g": "4G",
            "five g": "5G",
            "four k": "4K",
            "b two b": "B2B",
            "b two c": "B2C",
            "b twelve": "B12",
            "c o two": "CO2",
            "h two o": "H2O",
            "m p three": "MP3",
            "m p four": "MP4",
            "a one c": "A1C",
            "i e": "i.e.",
            "e g": "e.g.",
            "p h d": "PhD",
            "a t and t": "AT&T",
            "s g and a": "SG&A",
        }
        | {f"{a} and {b}": f"{a}&{b}".upper() for a, b in ("rd", "ma", "qa", "sp", "pl", "ga")}
    ),
    article="a",
    pronoun="i",
    acronyms=words("""
        ai api abc abs ac acl aclu adhd afl amd aol apr asap atm aws aarp
        ibm icu id ide ip ipo iq irs iso isp it iv ivf ira iud ibs
        usa cia dna rna fda epa faa nba ncaa mba cpa dea nsa tsa pda pta nda sla qa la pa va mma aka eta visa mrsa psa
        fbi mri cpi kpi roi cgi ui gui cli hdmi dui bmi uti gi pci sti ssri csi
        ceo cfo coo cto tv pc cd dvd pdf gps gpu cpu sdk url usb vpn suv uk us eu ct
    """),
    vowel_names=words("a e f h i l m n o r s x"),
    after_article=words("lot few little bit couple year month week day while long good great big new"),
    after_pronoun=_AUXILIARIES - words("is are has be been")
    | words("'m 've 'll 'd ca wo think thought mean guess know believe want said just really feel like see need"),
    spelling_cues=words("spelled spelt spell spelling"),
    code_cues=words("""
        account order card id policy serial reference code pin passcode password zip extension ticket tracking invoice
        confirmation member social security routing license licence case claim room flight
    """),
    plus="plus",
    dot="dot",
    at="at",
    slash="slash",
    joiners={"dot": ".", "underscore": "_", "dash": "-", "hyphen": "-"},
    web_prefixes=Phrases(
        {"www dot": "www.", "w w w dot": "www."}
        | {
            f"{name} colon slash slash": f"{name.replace(' ', '')}://"
            for name in ("http", "https", "h t t p", "h t t p s")
        }
    ),
    top_level_domains=words("com org net edu gov mil io ai co uk ca au nz de fr nl eu ie ch jp info biz dev app tv fm"),
    not_after_domain=words("bubble boom bust crash era years days companies millionaire millionaires"),
    mail_cues=words("email emails emailed mail address write contact reach send sent cc"),
    mail_hosts=words("gmail yahoo hotmail outlook icloud aol protonmail"),
    mailboxes=words("info support sales hello contact help admin press ir jobs careers billing editors feedback"),
    not_mailboxes=words("""
        website site page webpage section online available posted found located out more up now today live directly
        work works worked working look looking shop shopping order ordered one blog store portal back again
    """),
)

_FILLERS = Fillers(
    hesitations=words("um umm ummm uh uhh uhhh uhm erm er"),
    answers=Phrases(dict.fromkeys(["uh huh", "uh oh", "um hum", "um hmm", "uh hum", "mm hmm"], True)),
    homonyms={
        "er": (
            _DETERMINERS - {"a"} | words("to in from at local pediatric"),
            words("visit visits doctor doctors nurse nurses physician room staff department diagram positive"),
        )
    },
    asides=Phrases(
        {
            "you know": words(
                "do did n't if as what whom who how thing things people someone let all now that than of once"
            )
            | {"just so"},
            "like": words("i you we they would 'd n't not look looks looked feel feels felt sound sounds seems"),
            **dict.fromkeys(["ah", "hmm", "hm", "mm"], words("mm um uh")),
        }
    ),
    hedge="like",
    coordinators=words("and but so because"),
    past_ending="ed",
    listed_verbs=words("comment share subscribe follow love dislike"),
    compared=words("said say says mentioned did do does were was had have used would 'd saw see know told"),
    slurred=Phrases({"' cause": "because", "gon na": "going to", "wan na": "want to", "got ta": "got to"}),
    stuttered=_FUNCTION_WORDS - words("her do had may so over us me him them here"),
    restarts=words("do had so let like"),
    particles={
        "in": words("""
            log logs logged logging sign signed check checked checking come comes came coming go went get got move moved
            fill filled turn turned hand handed bring brought put kick kicks kicked tune plug plugged it them interested
            live lived believe 're 'm are were was
        """),
        "on": words("""
            go goes going went move moved moving come came turn turned carry log logged it them later early work working
            worked put take took focus focused depend rely
        """),
        "to": words("talk talked talking speak spoke listen listening go going went turn used refer want wanted"),
        "for": words("look looking ask asked asking wait waiting pay paid paying hope hoping care"),
        "with": words("work worked working deal dealing up"),
        "at": words("look looked looking good"),
        "by": words("stop stopped come came drop dropped go went"),
        "about": words("talk talked talking think thinking thought care"),
        **dict.fromkeys(["is", "was"], words("it that this he she")),
        "can": words("tin trash garbage"),
        "this": words("do did doing done try tried about on see saw use using"),
    },
    that="that",
    objects=words("you it there"),
    clause_openers=_CONJUNCTIONS | _SUBJECTS | words("that then now well like yeah think mean there including"),
    emphatic=words("""
        very really super much many more long huge tiny little great good best nice deep hard high slow fast real quite
        never ever always please sorry wait stop come okay yeah right sure well fine hello blah knock hush chop night
        tick beep boom bang ding hear there here work salad
    """)
    | {"i know", "i see", "i love you", "my god", "so much", "so on", "and so on", "and on", "and over"}
    | {"thank you", "come on", "hold on", "hang on", "excuse me", "very good", "very much", "wake up", "hurry up"},
    adverb_ending="ly",
    verbs=_AUXILIARIES | words("'s grew rose fell came went increased decreased declined"),
    introducers=words("well yes yeah no okay ok oh now however also actually again first finally hi hello right"),
    prefixes=words("pre post non anti pro co sub mid multi inter intra micro macro"),
    links=words("and or to ,"),
    negations=words("no not n't never"),
)

SPOKEN_ENGLISH = SpokenForms(
    numerals=_NUMERALS,
    amounts=_AMOUNTS,
    calendar=_CALENDAR,
    spelling=_SPELLING,
    fillers=_FILLERS,
    determiners=_DETERMINERS,
    subjects=_SUBJECTS,
    prepositions=_PREPOSITIONS,
    function_words=_FUNCTION_WORDS,
)
