"""The words that label a secret, link a label to its value, or show that something is no secret."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pasword", "passwrd", "passowrd", "psk")
# For each other language: its words for a password, those for a key or token, and those that link one to its value.
LANGUAGES = {
    "Arabic": ("كلمة المرور,كلمة السر", "", "هي"),
    "Chinese": ("密码,密碼,口令", "密钥,密鑰,秘钥,令牌", "是 为 為 成"),
    "Czech": ("heslo", "", "je"),
    "Dutch": ("wachtwoord", "", "is"),
    "French": ("mot de passe,mdp", "clé,jeton", "est c'est"),
    "German": ("passwort,kennwort", "schlüssel", "ist lautet auf"),
    "Hindi": ("पासवर्ड", "", "है"),
    "Indonesian": ("kata sandi", "", "adalah"),
    "Italian": ("", "chiave", "è"),
    "Japanese": ("パスワード,暗証番号", "トークン,キー,秘密鍵", "は を"),
    "Korean": ("비밀번호,비번,암호,패스워드", "토큰,키", "는 은"),
    "Nordic": ("lösenord,passord,adgangskode,salasana", "", "är er"),
    "Polish": ("hasło", "", "to"),
    "Portuguese": ("senha,palavra-passe", "chave", "é eh para"),
    "Russian and Ukrainian": ("пароль", "токен,ключ", "это це на"),
    "Spanish": ("contraseña,contrasena", "clave", "es"),
    "Turkish": ("şifre,parola", "", ""),
    "Vietnamese": ("mật khẩu", "", "là"),
}
FOREIGN_PASSWORDS = tuple(word for row in LANGUAGES.values() for word in row[0].split(",") if word)
FOREIGN_KEYS = tuple(word for row in LANGUAGES.values() for word in row[1].split(",") if word)
LINKING_WORDS = _words("is was are be to now still " + " ".join(row[2] for row in LANGUAGES.values()))
# After an English label, these words still speak of the secret. A noun does not, as in "the password policy is".
CONTINUING_WORDS = LINKING_WORDS | _words(
    """at changed da de del della des di do du for from für got has here i if in of on per pour reset set should that
    van von voor we which will you"""
)

# Words before "key" or "token" that make it a credential, and words that make it something else.
CREDENTIAL_KINDS = _words(
    """access account admin api app auth bearer bot client deploy encryption hmac jwt licence license master private
    refresh secret service session shared signing subscription webhook"""
)
OTHER_KINDS = _words(
    """bos cache cancellation color continuation design eos existing foreign hash idempotency issue lock max min next
    object pad page partition primary pub public publishable query render routing row s3 sort storage unique"""
)
# Words after a label that leave it one, as in SECRET_KEY_BASE, and words that make it a setting about the secret.
NEUTRAL_ENDINGS = _words(
    """admin b base confirm confirmation data dev hex live local new old plain prod production staging str string test
    value"""
)
SETTING_ENDINGS = _words(
    """algorithm arn commit digest dir endpoint env file fingerprint hash hasher header id ids name path prefix ref
    sha store type uri url version"""
)
# What follows "password is" or "--token" in a sentence, or stands in code that holds no secret.
ORDINARY = _words(
    """a also always an and any are argument as at because before blank bool boolean but by bytes can correct disabled
    does empty enabled every false field fine first flag for from good here hidden if in include incorrect inherit
    input instead int into invalid is it its itself just kept keychain long mandatory manager must my never new nil no
    none not null number of off ok omit on only option optional or our parameter please prompt raw read required reset
    right safe same sensitive sent set short should so still str string such text that the their there this to too
    true undefined unknown unless unset user valid value varchar vault via was weak what when where which will with
    without write wrong yes you your rather plaintext cleartext secure insecure gone stale"""
)
