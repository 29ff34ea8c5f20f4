"""Split a name into words, and judge how strongly it says that its value is a secret."""

from enum import IntEnum
from functools import lru_cache

from ticketknn.text.regex import Regex


class Strength(IntEnum):
    NONE = 0
    """`token_name`, `public_key`, `bypass`"""
    WEAK = 1
    """`key`, `sig`"""
    POSSIBLE = 2
    """`auth`, `shop_key`"""
    LIKELY = 3
    """`STRIPE_KEY`, `GITHUB_TOKEN_CI`"""
    PLAIN = 4
    """`token`, `secret`"""
    STRONG = 5
    """`password`, `api_key`, `clientSecret`"""


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


FOREIGN_NOUNS = {
    **dict.fromkeys(("密码", "密碼", "口令", "密钥", "秘钥", "密鑰"), Strength.STRONG),
    **dict.fromkeys(("パスワード", "비밀번호", "пароль", "contraseña", "hasło"), Strength.STRONG),
    "lösenord": Strength.STRONG,
    **dict.fromkeys(("令牌", "凭证"), Strength.PLAIN),
}
NOUNS = {
    **dict.fromkeys(("password", "passwd", "passphrase", "passcode", "pwd", "pw"), Strength.STRONG),
    **dict.fromkeys(("passwort", "kennwort", "passe", "senha", "wachtwoord"), Strength.STRONG),
    **dict.fromkeys(("psk", "psw", "pswd", "pword"), Strength.STRONG),
    **dict.fromkeys(("secret", "token", "credential", "credentials", "creds"), Strength.PLAIN),
    **dict.fromkeys(("pass", "jsessionid", "phpsessid"), Strength.PLAIN),
    **dict.fromkeys(("dockercfg", "dockerconfigjson"), Strength.PLAIN),
    **dict.fromkeys(("sessionid", "passwords", "secrets"), Strength.LIKELY),
    **dict.fromkeys(("auth", "jwt"), Strength.POSSIBLE),
    **dict.fromkeys(("key", "keys", "tokens", "sig", "signature", "session"), Strength.WEAK),
    **FOREIGN_NOUNS,
}
"""The words that name a secret, and how strongly each does so alone."""

_SECRET_KINDS = vocabulary("""
    access account admin api app application auth bearer bot client consumer decryption deploy
    encryption hmac jwt licence license master oauth priv private refresh secret security shared
    signing storage subscription unseal webhook
""")
"""Before a noun, these leave no doubt that a credential is meant: `api_key`, `clientSecret`."""

_ACCOUNTS = _SECRET_KINDS | vocabulary("""
    bind db ftp key keystore ldap mail my mysql pg proxy redis require root smtp ssh store user
""")
"""Before `pass`, these say that it is short for password: `dbPass`, `storepass`."""

_HARMLESS_KINDS = vocabulary("""
    build cache cancellation column compile config continuation correlation dedup device duplicate
    entity existing fencing first foreign group hash host idempotency index issue job kms lint lock
    lookup map message method next object page partition primary pub public pull query range record
    redis render row run second shard sort sync task unexpected unique unknown unrecognized
""")
"""Before a noun of several meanings, these choose another one: `cache_key`, `next_token`."""

_VARIANTS = vocabulary("""
    b base confirm confirmation current data dev hash hex new old plain plaintext prod production
    raw secret stage staging str string test text val value
""")
"""After a noun, these still name the secret itself: `password_old`, `SECRET_KEY_BASE`."""

_PROPERTIES = vocabulary("""
    algorithm alias arn at checksum count digest dir endpoint error exception file fingerprint
    format id ids len length method mode name names path policy prefix provider ref scheme sha size
    status strength thumbprint time timeout ttl type uid uri url user username version
""")
"""After a noun, these name a fact about the secret: `token_ttl`, `secretName`."""

_GLUED_TO_ANYTHING = ("password", "passwd", "passphrase", "pwd", "secret", "token")
_GLUED_TO_A_KIND = ("key", "pass", "pw", "auth")

WORD = Regex(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])", example="XMLParser_v2")


def words_of(name: str) -> list[str]:
    """Split at punctuation, digits and changes of case: `dbPass_2` is `db` and `pass`."""
    return [word.lower() for word in WORD.findall(name)]


@lru_cache(maxsize=4096)
def strength_of(name: str, before: str = "") -> Strength:
    """Judge a name by its last noun and the words around that.

    `before` is the word that precedes the name in a sentence, as `API` precedes `key`.
    """
    for foreign, strength in FOREIGN_NOUNS.items():
        if name.lower().endswith(foreign):
            return strength
    words = [part for word in words_of(name) for part in _unglue(word)]
    places = [place for place, word in enumerate(words) if word in NOUNS]
    if not places:
        return Strength.NONE
    *leading, noun = words[: places[-1] + 1]
    trailing = set(words[places[-1] + 1 :]) - _VARIANTS
    if trailing & _PROPERTIES:
        return Strength.NONE
    strength = _qualified(noun, leading[-1] if leading else before.lower(), bool(leading))
    if name.isupper() and "_" in name:  # Variables of the environment hold settings, not data.
        if noun == "pass":
            strength = Strength.STRONG
        elif strength is Strength.POSSIBLE:
            strength = Strength.LIKELY
    if trailing:
        return min(strength, Strength.LIKELY) if strength > Strength.WEAK else Strength.NONE
    return strength


def _qualified(noun: str, kind: str, is_compound: bool) -> Strength:
    """The strength of a noun, given the word before it."""
    strength = NOUNS[noun]
    if strength is Strength.STRONG:
        return Strength.NONE if noun == "passe" and kind != "de" else strength
    if (noun == "pass" and kind in _ACCOUNTS) or (kind, noun) == ("master", "auth"):
        return Strength.STRONG
    if kind in _HARMLESS_KINDS and noun in ("key", "keys", "signature", "pass"):
        return Strength.NONE
    if kind in _HARMLESS_KINDS and noun in ("token", "secret"):
        return Strength.POSSIBLE if is_compound else Strength.WEAK
    if kind in _SECRET_KINDS and noun in ("key", "token", "secret"):
        return Strength.STRONG
    return Strength.POSSIBLE if is_compound and noun in ("key", "keys", "signature") else strength


def _unglue(word: str) -> tuple[str, ...]:
    """Split a noun off a word that is written in one case: `PGPASSWORD`, `apikey`, not `monkey`."""
    if word not in NOUNS:
        for noun in (*_GLUED_TO_ANYTHING, *_GLUED_TO_A_KIND):
            kind = word.removesuffix(noun)
            if kind != word and (noun in _GLUED_TO_ANYTHING or kind in _ACCOUNTS):
                return kind, noun
    return (word,)
