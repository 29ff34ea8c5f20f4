"""Judge how much a value looks like a secret, whatever its name."""

from enum import IntEnum

from ticketknn.text.regex import Regex
from ticketknn.text.secrets.naming import vocabulary, words_of


class Look(IntEnum):
    NOTHING = 0
    """Holds no secret: `null`, `****`, `${DB_PASSWORD}`, `getpass()`, `/run/secrets/db`"""
    DIAGNOSIS = 1
    """Says what went wrong, or where: `ECONNREFUSED`, `invalid_grant`, `503`, `db:5432`"""
    WORD = 2
    """Could be a name or a poor password: `changeme`, `db-creds-2`, `UserProfile`"""
    MIXED = 3
    """Is what people choose as a password: `hunter2`, `P@ssword`"""
    DIGEST = 4
    """Is generated in one case, as keys are, but also hashes and ids: `9f86d081884c7d65`"""
    RANDOM = 5
    """Is generated in both cases: `Zq8fXw3Lm2Ab`"""


_NO_VALUES = vocabulary("""
    await bool disabled empty enabled expired false filtered hidden incorrect int invalid masked
    missing new nil no none null off omitted on optional redacted removed required secure str string
    true undefined unset wrong yes
""")
FAILURE_WORDS = _NO_VALUES | vocabulary("""
    aborted absent bad blank blocked broken busy canceled cancelled cannot changed closed conflict
    corrupt deadline denied eof err error exceeded exception exists fail failed
    failure fatal forbidden found illegal insufficient internal limit locked malformed mismatch not
    ok panic pending present refused rejected reset revoked success throttled timed timeout too
    unable unauthenticated unauthorized unavailable unexpected unknown unreachable unsupported
    updated valid violation weak
""")
SENTENCE_WORDS = FAILURE_WORDS | vocabulary("""
    a an and are argument as at be been but by can could did do does doesn field flag for from has
    have if in instead is isn it may must of option or parameter please requires should that the
    this to was when which will with without you your arguments flags options parameters
""")
"""A word that stands beside one of these is part of a sentence."""

PLACEHOLDER = Regex(
    r"[\W_xX]*|[<\[(][A-Za-z_ ?-]*+[>\])]*+|<redacted.*|\$\{.*|\$\(.*|#\{.*|\{\{.*|\{[A-Za-z_.]*+\}"
    r"|\$[A-Z_][A-Z_\d]*+|\$[A-Za-z_.:>-]++|%[A-Z_]++%|%(?:\(\w++\))?[sdvq]"
    r"| ?[+,] .*| [.+%].*|\+[A-Za-z_.]++\W*+|(?i:your[a-z_ -]*+)|[\w-]{0,4}\.\.\.++",
    example="${DB_PASSWORD}",
)
CODE = Regex(
    r"[$@]?[A-Za-z_]{2,}+(?:(?:(?:\.|::|->)[A-Za-z_]\w++)++!?[(\[].*|[.\w]*[{@][\da-f]{7,8}"
    r"|!?[(\[<](?:[A-Za-z_.$]*+(?:[(\[,{].*|[)\]>][.({;].*)?|[\w.,$]*+[)\]>]++))",
    example="getpass()",
)
LOCATION = Regex(
    r"(?:\.{0,2}/(?:[a-z]/)?|~/|[A-Z]:[\\/]++)\.?[A-Za-z][a-z_.-]{2,}+(?:[/\\].*)?"
    r"|[a-z][a-z\d+]{1,12}+://.*"
    r"|(?:arn:|unix:/).*|id_[a-z]{2,5}\d*+|[a-z][\w.-]*+(?:/[\w.-]++)+(?<=\.[a-z]{3})"
    r"|[\w./-]+\.(?:pem|key|crt|p12|pfx|jks|json|ya?ml|txt|conf|env)",
    example="/run/secrets/db",
)
DIAGNOSIS = Regex(
    r"E(?:CONN|NO|ACCES|PERM|TIME|PIPE|HOST|NET|ADDR|INVAL|EXIST|AGAIN|BUSY|AUTH|PROTO|IO)[A-Z]*+"
    r"|SIG[A-Z]{3,6}\d?|[A-Z]{1,12}+(?:_[A-Z]++\d{0,4}+)++|[A-Z]{2,8}+-\d{3,6}|[A-Z]\d{4,5}"
    r"|(?:HTTP|AADSTS|SQLSTATE|ERR)[/_]?[\d.]++|0x[\da-fA-F]{1,16}|-?\d{1,3}|-\d++"
    r"|[\d.]++(?:m?s|[mhd%]|[KMG]i?B)|v?\d++(?:[-.:/T]\d++)++Z?|[a-z][a-z\d.-]*+:\d{2,5}"
    r"|[A-Za-z_$]++(?:(?:\.|::|->)[A-Za-z_$-]++)++|[\w.$]*(?:Error|Exception)"
    r"|[a-z]{2,12}+(?:\.[A-Za-z][\w$]*+){3,}+|v?\d++(?:\.\d++){2}-[a-z\d.]++|\d\d[A-Z]\d\d"
    r"|[a-z][a-z\d]{1,20}+:(?:[A-Z][a-z]++){2,}+",
    example="ECONNREFUSED",
)
NAME = Regex(
    r"[a-z]++\d{0,3}+(?:[-_./:@][a-z]++\d{0,3}+|[-_./:]\d++)++|[A-Z]++(?:[-_][A-Z\d]++)++"
    r"|[A-Za-z][a-z]*+(?:[-_']?[A-Z]?[a-z]++)*+|[A-Z]++|\d{1,5}",
    example="kube-system/regcred",
)
UUID = Regex(
    r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", example="123e4567-e89b-12d3-a456-426614174000"
)
SYLLABLES = Regex(r"(?=[A-Z]?[a-z]{0,3}[aeiouy]|[AEIOU])[A-Za-z][a-z]{2,}+", example="Order")
HEXADECIMAL = Regex(r"[\da-f]{16,}|[\dA-F]{16,}", example="9f86d081884c7d65")
UNBROKEN = Regex(r"[A-Za-z\d]{8}", example="Zq8fXw3L")
DIGITS_IN_A_WORD = Regex(r"\d[A-Za-z]", example="8f")

SHORTEST_PASSWORD = 6
SHORTEST_RANDOM = 12
SHORTEST_DIGEST = 16


def look_of(value: str) -> Look:
    bare = value.lstrip("([{&*").rstrip(".:!?")
    if value.isascii() and (PLACEHOLDER.fullmatch(value) or PLACEHOLDER.fullmatch(bare)):
        return Look.NOTHING
    if bare.lower() in _NO_VALUES or LOCATION.fullmatch(bare) or CODE.fullmatch(bare):
        return Look.NOTHING
    if UUID.fullmatch(bare):
        return Look.MIXED
    if generated := _generated_look(bare):
        return generated
    is_label = value.endswith(":") and (bare.isalnum() or NAME.fullmatch(bare))
    if is_label or DIAGNOSIS.fullmatch(bare) or value[0] >= "\u2e80":
        return Look.DIAGNOSIS
    if " " in bare:
        return Look.WORD if SENTENCE_WORDS.isdisjoint(words_of(bare)) else Look.NOTHING
    if bare.isalpha() or NAME.fullmatch(bare):
        return Look.WORD if FAILURE_WORDS.isdisjoint(words_of(bare)) else Look.DIAGNOSIS
    is_identifier = bare.isalnum() and len(SYLLABLES.findall(bare)) > 2
    return Look.WORD if is_identifier or len(bare) < SHORTEST_PASSWORD else Look.MIXED


def _generated_look(value: str) -> Look | None:
    """A generated value is long, changes case every few letters, and is hard to pronounce."""
    if len(value) < SHORTEST_RANDOM or " " in value or not UNBROKEN.search(value):
        return None
    if value.count(":") > 1:  # These are several fields, or the parts of a method's name.
        return None
    if HEXADECIMAL.fullmatch(value):
        return Look.MIXED if value.isdecimal() else Look.DIGEST
    alternates = len(DIGITS_IN_A_WORD.findall(value)) >= 2
    if value.islower() or value.isupper():
        is_digest = alternates and len(value) >= SHORTEST_DIGEST and not value.startswith("0x")
        return Look.DIGEST if is_digest and not NAME.fullmatch(value) else None
    words = words_of(value)
    is_choppy = sum(map(len, words)) < 3.8 * len(words)
    spoken = sum(map(len, SYLLABLES.findall(value))) / len(value)
    # A long name is nearly all syllables, so a long value may hold more and still be random.
    most_spoken = 0.7 if len(value) >= 2 * SHORTEST_RANDOM else 0.5
    return Look.RANDOM if is_choppy and spoken < most_spoken else None
