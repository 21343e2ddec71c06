"""The words that label a secret, link a label to its value, or show that something is no secret."""

FOREIGN_PASSWORDS = (
    *(
        "كلمة المرور",
        "كلمة السر",
        "密码",
        "密碼",
        "口令",
        "heslo",
        "wachtwoord",
        "mot de passe",
        "mdp",
        "phrase secrète",
        "phrase de passe",
        "passwort",
        "kennwort",
    ),
    *(
        "पासवर्ड",
        "kata sandi",
        "パスワード",
        "パスフレーズ",
        "暗証番号",
        "비밀번호",
        "비번",
        "암호",
        "패스워드",
        "lösenord",
        "passord",
        "adgangskode",
    ),
    *(
        "salasana",
        "hasło",
        "senha",
        "palavra-passe",
        "пароль",
        "contraseña",
        "contrasena",
        "şifre",
        "parola",
        "mật khẩu",
    ),
)
LINKING_WORDS = "is|was|to|now|هي|je|est|c'est|ist|lautet|है|adalah|è|är|er|on|é|это|це|es|là"
# What follows "password is" or "--token" in a sentence, or stands in code that holds no secret.
ORDINARY = frozenset(
    """a also always an and any are argument as at because before blank bool boolean but by bytes can correct disabled
    does empty enabled every false field fine first flag for from good here hidden if in include incorrect inherit
    input instead int into invalid is it its itself just kept keychain long mandatory manager must my never new nil no
    none not null number of off ok omit on only option optional or our parameter please prompt raw read required reset
    right safe same sensitive sent set short should so still str string such text that the their there this to too
    true undefined unknown unless unset user valid value varchar vault via was weak what when where which will with
    without write wrong yes you your rather plaintext cleartext secure insecure gone stale""".split()  # noqa: SIM905
)
