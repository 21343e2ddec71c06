"""Spanish. english.py says what each family of phrases is for."""

FUNCTION_WORDS = "al con del el en es eso esto la las lo los pero siempre un una y"

PHRASES = {
    "changes a decision": r"\b(?:en su lugar|ya no|cambiamos|reemplaz\w+|revert\w+|causa real)\b",
    "asks for something else": r"\ben (?:vez|lugar) de\b",
    "speaks for all time": r"\b(?:siempre|jamás)\b",
    "says that it holds from now on": r"\b(?:a partir de ahora|de ahora en adelante)\b",
    "asks to keep it": r"^recuerda(?: que\b|:)",
    "says always or never": r"(?:^|[,;:.] )(?:siempre|jamás) \w|^\w+[aez] siempre\b",
    "states a decision": r"\b(?:cambiamos de|hemos (?:decidido|migrado))\b",
    "states a convention": r"\b(?:en este (?:proyecto|repo)|aquí) usamos\b",
    "retracts a rule": r"\bolvida la regla(?: de| sobre)?|\bya no hace falta",
    "one occasion": r"\b(?:por ahora|de momento|hoy|mañana|esta vez|hasta|est[ea] (?:pr|tarea|rama))\b",
    "introduces own rules": r"\b(?:reglas?|recuerda|siempre)\b",
    "hedges": r"\b(?:quizás?|tal vez)\b",
    "complains": r"\b(?:siempre|nunca) (?:te |me |lo )?(?:olvidas|rompes|haces|fallas?|funciona)\b",
    "opens a limit": r"^(?:pero|s[oó]lo|excepto|salvo)\b",
    "limits": r"\b(?:pero|s[oó]lo|excepto|salvo|si|cuando)\b",
    "in every project": r"\ben todos (?:los|mis) (?:proyectos|repos)",
    "destroys": r"\b(?:borr[ae]|destruy)\w*",
    "acts outward": r"\b(?:despliega|envía|haz (?:push|merge))\b",
    "preamble": r"(?:a partir de ahora|de ahora en adelante)\b[,:]?",
    "commands": r"\b(?:siempre|jamás|debes?)\b",
    "pronoun": r"\b(?:eso|esto|así)\b",
    "chooses": r"\b(?:usa|usar|usamos|utiliza)\b",
    "names a value": r"\b(?:con|en|como|es|son)\b",
    "does not know": r"^\W*(?:ni idea|no (?:lo )?sé|no tengo idea)",
    "blames": r"\b(?:otra vez|de nuevo)\b",
    "negation": r"\b(?:jamás|en (?:vez|lugar) de)\b",
    "qualifies": r"\b(?:después|excepto|en)\b",
    "abandons": r"\b(?:cambiamos|pasamos|hemos migrado) de ([\w.+#/@-]{1,40})",
}
