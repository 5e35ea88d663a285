"""The English names of currencies, measures and lengths of time."""

from casetag.languages.spoken import Unit


def _units(label: str, value: str, names: str, written: str = "") -> dict[str, Unit]:
    """One unit under each of its names, which commas part. `(s)` makes two names."""
    unit = Unit(label, value, written)
    return {name.strip().replace("(s)", ending): unit for name in names.split(",") for ending in ("", "s")}


#: Each measure's names, under its symbol.
_MEASURES = {
    "km": "kilometer(s), kilometre(s), km",
    "m": "meter(s), metre(s)",
    "cm": "centimeter(s), centimetre(s), cm",
    "mm": "millimeter(s), millimetre(s), mm",
    "nm": "nanometer(s), nanometre(s)",
    "mi": "mile(s)",
    "yd": "yards",
    "ft": "feet, ft",
    "in": "inch, inches",
    "sq ft": "square feet, square foot",
    "sq m": "square meter(s), square metre(s)",
    "sq km": "square kilometer(s), square kilometre(s)",
    "sq mi": "square mile(s)",
    "ac": "acre(s)",
    "ha": "hectare(s)",
    "kg": "kilogram(s), kilo(s), kg",
    "g": "gram(s)",
    "mg": "milligram(s), mg",
    "µg": "microgram(s), mcg",
    "t": "tonne(s), metric ton(s)",
    "ton": "ton(s)",
    "lb": "lb(s)",
    "oz": "ounce(s), oz",
    "L": "liter(s), litre(s)",
    "mL": "milliliter(s), millilitre(s), ml",
    "gal": "gallon(s)",
    "bbl": "barrels",
    "mph": "miles per hour, miles an hour, mph",
    "km/h": "kilometers per hour, kilometres per hour, kilometers an hour, kilometres an hour",
    "°C": "degree(s) celsius, degree(s) centigrade, ° c",
    "°F": "degree(s) fahrenheit, ° f",
    "V": "volt(s)",
    "W": "watt(s)",
    "kW": "kilowatt(s)",
    "MW": "megawatt(s)",
    "GW": "gigawatt(s)",
    "kWh": "kilowatt hour(s), kwh",
    "MWh": "megawatt hour(s)",
    "Hz": "hertz, hz",
    "MHz": "megahertz, mhz",
    "GHz": "gigahertz, ghz",
    "kB": "kilobyte(s), kb",
    "MB": "megabyte(s), mb",
    "GB": "gigabyte(s), gb",
    "TB": "terabyte(s), tb",
    "bp": "basis point(s), bps",
    "pp": "percentage point(s)",
}
#: Each currency's symbol, the names that the symbol replaces, and the names that stay.
_CURRENCIES = {
    "USD": ("$", "dollar(s), us dollar(s), u s dollar(s), u.s. dollar(s)", "bucks, usd"),
    "EUR": ("€", "euro(s)", "eur"),
    "GBP": ("£", "pound(s) sterling, british pound(s)", "quid, gbp"),
    "JPY": ("¥", "yen, japanese yen", "jpy"),
    "INR": ("₹", "indian rupee(s)", "inr"),
    "CAD": ("", "", "canadian dollar(s), dollars canadian, cad"),
    "AUD": ("", "", "australian dollar(s), dollars australian, aud"),
    "CHF": ("", "", "swiss franc(s), chf"),
    "CNY": ("", "", "yuan, renminbi, rmb"),
    "MXN": ("", "", "mexican peso(s)"),
    "BRL": ("", "", "reais"),
}
UNITS = {
    **_units("PERCENT", "{}%", "percent, per cent, %", "{}%"),
    **_units("MONEY", "{}", "peso(s), franc(s), rupee(s), kroner, kronor"),
    **_units("QUANTITY", "{}°", "degrees, °"),
    **_units("DATE", "P{}Y", "year(s)"),
    **_units("DATE", "P{}M", "month(s)"),
    **_units("DATE", "P{}W", "week(s)"),
    **_units("DATE", "P{}D", "day(s)"),
    **_units("TIME", "PT{}H", "hour(s)"),
    **_units("TIME", "PT{}M", "minute(s)"),
    **_units("TIME", "PT{}S", "second(s)"),
}
for _code, _names in _MEASURES.items():
    UNITS |= _units("QUANTITY", f"{{}} {_code}", _names)
# Those that are also said letter by letter: `five m g`.
for _code in ("mg", "mcg", "ml", "kg", "km", "cm", "mm", "mph"):
    UNITS[" ".join(_code)] = UNITS[_code]._replace(written=f"{{}} {_code}")
for _code, (_symbol, _replaced, _kept) in _CURRENCIES.items():
    UNITS |= _units("MONEY", f"{{}} {_code}", _kept)
    UNITS |= _units("MONEY", f"{{}} {_code}", _replaced, f"{_symbol}{{}}") if _symbol else {}
SYMBOLS = {
    symbol: Unit("MONEY", f"{{}} {code}", f"{symbol}{{}}") for code, (symbol, *_) in _CURRENCIES.items() if symbol
}
