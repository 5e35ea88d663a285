import random
from datetime import date, timedelta
from decimal import Decimal

import pytest
from num2words import num2words

from casetag.languages import DEFAULT
from casetag.rewriting.fillers import drop_fillers
from casetag.rewriting.written.scanning import write_forms
from tests.rewriting.drafts import rewritten, values, written


def rows(table):
    """Each line is what is said and, after a bar, what is written. With no bar, it stays."""
    cells = (line.split("|") for line in table.strip().splitlines())
    return [(row[0].strip(), row[-1].strip()) for row in cells if row[0].strip()]


NUMBERS = """
    no one liked the twelfth one | no one liked the 12th one
    a second later she came twenty second | a second later she came 22nd
    a thirty second ad on the thirty second floor | a 30 second ad on the 32nd floor
    three million four thousand votes | 3,004,000 votes
    a hundred forty seven million | 147 million
    thirty five hundred staff and a hundred and one dogs | 3,500 staff and 101 dogs
    two hundred first responders | 200 first responders
    between five hundred and six hundred | between 500 and 600
    sales of five million and twenty stores | sales of 5 million and 20 stores
    ninety thousand and four point seven million | 90,000 and 4.7 million
    it was point eight million or zero point oh five | it was 0.8 million or 0.05
    two and a half million in twelve and a half years | 2.5 million in 12.5 years
    it is minus five degrees | it is -5 degrees
    ten plus or minus three percent | 10 plus or minus 3%
    a twenty-five-year-old of the twenty-first century | a 25-year-old of the 21st century
    it is one twenty over eighty | it is 120 over 80
    at this point five percent remain | at this point 5% remain
    one of the two
    three days and two and a half years
    maybe six seven 200 guests
    it costs two fifty
    four forty five million
    one million five
    ninety five oh one and a billion point two and fifty fifty five
    two thirds and one tenth of it and a twelfth of it and eleven twentieths
    half a million dollars and a few hundred thousand and thanks a million
    at one point two of them left
    version one point two point three
    we saw Twenty One Pilots
"""
AMOUNTS = """
    two point five billion euros | €2.5 billion
    one of them rose one point one percent | one of them rose 1.1%
    forty nine dollars and ninety nine cents | $49.99
    a dollar fifty or nine dollars and five cents | $1.50 or $9.05
    five cents a share | 5 cents a share
    a hundred dollar bill and a million dollars | a $100 bill and $1 million
    a five-dollar bill | a $5 bill
    5 million dollars and 12 per cent | $5 million and 12%
    he paid twenty pounds | he paid £20
    he weighs two hundred pounds | he weighs 200 pounds
    take five milligrams | take 5 milligrams
    take five hundred m g | take 500 mg
    ten to twelve people | 10 to 12 people
    10 to 12 dollars | $10 to $12
    five to ten dollars | $5 to $10
    between seven and eight percent | between 7% and 8%
    five to ten thousand cars | 5,000 to 10,000 cars
    two to three million euros | €2 to €3 million
    fifty sixty percent | 50%, 60%
    six, seven percent | 6%, 7%
    two to five hundred thousand
    two to three hundred million
    in twenty twenty five percent left
    my two cents
    nine to five
    $5 million, 12% and 1,200
"""
DATES_AND_TIMES = """
    in nineteen seventy four it cost nineteen dollars | in 1974 it cost $19
    it costs nineteen ninety nine
    in two thousand and five two thousand people came | in 2005, 2,000 people came
    twenty twenty twenty twenty one | 2020, 2021
    in twenty twenty three point five million left | in 2020, 3.5 million left
    twenty twenty third quarter results | 2020 third quarter results
    fifteen twenty people
    the nineteen nineties and her forties | the 1990s and her 40s
    march third twenty twenty one | March 3, 2021
    september thirty twenty twenty | September 30, 2020
    in march twenty twenty one | in March 2021
    on may first | on May 1
    the third of june | the 3rd of June
    we may first ask
    in june twenty people left | in june 20 people left
    q three and q one twenty twenty | Q3 and Q1 2020
    leave at four oh five p m | leave at 4:05 PM
    from nine thirty to eleven am | from 9:30 to 11 AM
    meet at four thirty or at nine o'clock | meet at 4:30 or at 9 o'clock
    it closed at two fifty a share
    twenty past four
    which one am i
    March 3rd, 2021 at 4 p.m. or 5pm
"""
SPELLING = """
    oh dial five five five oh one zero four | oh dial 555-0104
    oh five five five one two one two | oh 555-1212
    one eight hundred five five five twelve twelve | 1-800-555-1212
    four, one five, double five five, oh one nine nine | 415-555-0199
    plus four four two oh seven nine four six oh nine five eight | +442079460958
    my account is four one five five five five oh one nine nine | my account is 4155550199
    room three oh one | room 301
    one two three go
    our c e o met the f b i | our CEO met the FBI
    she is a c e o in the u s i think | she is a CEO in the US i think
    an a t m and a t v and two a p i s | an ATM and a TV and two APIs
    it is spelled a d a m | it is spelled ADAM
    covid nineteen hit r and d | COVID-19 hit R&D
    am i a fool
    a t-shirt for plan b
    ann at example dot com | ann@example.com
    write to ann at gmail. Dot com | write to ann@gmail.com
    it is john dot smith ninety two at a b c dot co dot u k | it is john.smith92@abc.co.uk
    visit us at example dot org slash help | visit us at example.org/help
    she works at example dot com | she works at example.com
    w w w dot bank of utah dot com | www.bankofutah.com
    mail John Smith at gmail dot com | mail John Smith at gmail.com
    the dot com years and a dot com company and the great dot com bubble
"""


@pytest.mark.parametrize(("said", "expected"), rows(NUMBERS + AMOUNTS + DATES_AND_TIMES + SPELLING))
def test_a_spoken_form_is_written_once_or_left_alone(said, expected):
    assert written(said) == expected
    assert written(expected) == expected


@pytest.mark.parametrize(
    ("said", "marks", "expected"),
    [
        ("four one five two two two oh one nine nine", {"four": ",", "five": "."}, "415-222-0199"),
        ("ann at gmail dot com", {"gmail": ".", "com": "?"}, "ann@gmail.com?"),
        ("we had fifteen twenty left", {"fifteen": "."}, "we had 15. 20 left"),
        ("it was two fifty", {"two": ","}, "it was two fifty"),
    ],
)
def test_a_predicted_mark_counts_only_between_numbers(said, marks, expected):
    assert written(said, marks) == expected


@pytest.mark.parametrize(
    ("text", "label", "value"),
    [
        ("twelve hundred dollars", "MONEY", "1200 USD"),
        ("$49.90", "MONEY", "49.90 USD"),
        ("€1.2bn", "MONEY", "1200000000 EUR"),
        ("ninety nine cents", "MONEY", "0.99 USD"),
        ("two to three million dollars", "MONEY", "2000000 to 3000000 USD"),
        ("it was -2.5%", "PERCENT", "-2.5%"),
        ("5kg", "QUANTITY", "5 kg"),
        ("3/14/2024", "DATE", "2024-03-14"),
        ("14/3/2024", "DATE", "2024-03-14"),
        ("3/4/2024", "DATE", None),
        ("2024-06-30", "DATE", "2024-06-30"),
        ("July 4th", "DATE", "--07-04"),
        ("Q3", "DATE", "Q3"),
        ("third quarter of twenty twenty", "DATE", "2020-Q3"),
        ("1990s", "DATE", "199X"),
        ("four oh five pm", "TIME", "16:05"),
        ("12:30 a.m.", "TIME", "00:30"),
        ("quarter to five in the evening", "TIME", "16:45"),
        ("(415) 555-0199", "PHONE", "4155550199"),
        ("Ann@example.com", "EMAIL", "Ann@example.com"),
        ("https://example.com/A", "URL", "https://example.com/A"),
    ],
)
def test_a_reading_has_its_value(text, label, value):
    assert values(text) == [(label, value)]


@pytest.mark.parametrize("text", ["COVID-19", "500-1000", "2024-13-45", "1.2.3", "february thirtieth", "notes.txt"])
def test_what_only_looks_like_a_date_or_an_address_has_none(text):
    assert values(text) == []


def spoken(value, draw, **options):
    """As num2words writes it, or as a recogniser would, with no commas or hyphens."""
    words = num2words(value, **options)
    return draw.choice([words, words.replace(",", "").replace("-", " ")])


def parsed(text):
    digits, _, scale = text.partition(" ")
    return Decimal(digits.replace(",", "")) * DEFAULT.spoken.numerals.scales.get(scale, 1)


def test_any_spoken_number_comes_back_as_its_value():
    draw = random.Random(0)
    for _ in range(600):
        # Many noughts, since they make the gaps between a number's parts.
        value = int("".join(draw.choice("0000123456789") for _ in range(draw.randint(2, 13)))) + 10
        assert parsed(written(spoken(value, draw))) == value
        assert parsed(written(spoken(-value, draw))) == -value
        assert parsed(written(f"the {spoken(value, draw, to='ordinal')}")[4:-2]) == value
        assert values(f"{spoken(value, draw)} dollars") == [("MONEY", f"{value} USD")]
        decimal = Decimal(value % 10**6 * 10 + draw.randint(1, 9)) / 10 ** draw.randint(1, 3)
        assert parsed(written(spoken(decimal, draw))) == decimal
        cents = value % 10**7 * 100 + draw.randint(1, 99)
        assert written(spoken(cents, draw, to="currency", currency="USD")) == f"${Decimal(cents) / 100:,.2f}"


def test_any_spoken_year_date_time_or_telephone_number_comes_back():
    draw = random.Random(1)
    for year in range(1100, 2100):
        assert written(f"in {spoken(year, draw, to='year')}") == f"in {year}"
    for _ in range(300):
        day = date(1900, 1, 1) + timedelta(draw.randrange(70_000))
        said = f"{day:%B} {spoken(day.day, draw, to='ordinal')} {spoken(day.year, draw, to='year')}".lower()
        assert (written(said), values(said)) == (f"{day:%B} {day.day}, {day.year}", [("DATE", day.isoformat())])
        hour, minute = draw.randint(1, 12), draw.randint(1, 59)
        said = f"{num2words(hour)} {'oh ' * (minute < 10)}{spoken(minute, draw)} p m"
        assert written(said) == f"{hour}:{minute:02} PM"
        number = f"{draw.randint(200, 999)}-{draw.randint(200, 999)}-{draw.randrange(10**4):04}"
        said = " ".join(num2words(digit) for digit in number.replace("-", "")).replace(
            "zero", draw.choice(["zero", "oh"])
        )
        assert rewritten(said, drop_fillers, write_forms) == number


def test_no_jumble_of_their_words_breaks_the_rules_or_loses_another_word():
    draw = random.Random(2)
    pool = """zero oh one two five nine twelve nineteen twenty fifty hundred thousand million first second twentieth
        a and point half minus dollars cents percent pounds years to of the in at march may q p m b i dot com slash plus
        double nineties past um w- , . - $ % ( 5 20 2021 3.5 4:05 3rd 555-0104 x.com twenty-five"""
    for _ in range(1500):
        text = " ".join(["zebra", *draw.choices(pool.split(), k=draw.randint(1, 8)), "quokka"])
        result = rewritten(text, drop_fillers, write_forms)
        assert result.lower().count("zebra") == result.lower().count("quokka") == 1, text
