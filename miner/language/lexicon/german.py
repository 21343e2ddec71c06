"""German. english.py says what each family of phrases is for."""

FUNCTION_WORDS = """
benutze benutzen bitte dem den der die ein eine einen immer ist mit nicht nie niemals nutze nutzen und verwende
verwenden wir zu
"""

PHRASES = {
    "changes a decision": r"\b(?:stattdessen|doch (?:lieber|nicht)|nicht mehr|umgestellt|ersetzt"
    r"|eigentliche ursache)\b",
    "says no": r"^\W*nein\b",
    "forbids": r"\b(?:nie|niemals)\b",
    "asks for something else": r"\b(?:an)?statt\b",
    "speaks for all time": r"\b(?:immer|nie|niemals|ab jetzt|ab sofort)\b",
    "says that it holds from now on": r"\b(?:ab (?:jetzt|sofort)|von (?:jetzt|nun) an|in zukunft|künftig)\b",
    "asks to keep it": r"^merke? dir\b",
    "says always or never": r"^(?:\S+ ){0,3}(?:immer|nie|niemals) (?!noch|wieder)\w",
    "states a decision": r"\bwir (?:haben .{0,40}entschieden|sind von .{1,40} (?:umgestiegen|gewechselt))",
    "states a convention": r"\bwir (?:verwenden|nutzen|benutzen)\b",
    "retracts a rule": r"\bvergiss die regel\b",
    "one occasion": r"\b(?:vorerst|erst ?mal|heute|morgen|diesmal|bis|diese[nmrs]? (?!projekt|repo)\w+)\b",
    "introduces own rules": r"\b(?:regeln?|merke?|immer|nie)\b",
    "hedges": r"\bvielleicht\b",
    "complains": r"\b(?:du|es|das) (?:\w+ )?(?:immer|nie)\b",
    "opens a limit": r"^(?:aber|nur|außer)\b",
    "limits": r"\b(?:aber|nur|außer|wenn|falls|nicht)\b",
    "in every project": r"\bin (?:allen|jedem) (?:projekt|repo)",
    "destroys": r"lösch|\bentfern|\büberschreib",
    "acts outward": r"\b(?:pushen?|mergen|deployen?|veröffentlich\w+|schicken?|senden?)\b",
    "interjection": r"(?:nein|ja) ?[,.:;!]+",
    "preamble": r"(?:ab jetzt|ab sofort|bitte)\b[,:]?",
    "commands": r"\b(?:immer|nie|niemals|muss|müssen|soll(?:en)?|bitte)\b",
    "pronoun": r"\b(?:das so|es so|genauso)\b|\bdas (?=ab |immer)",
    "does not know": r"^\W*(?:keine ahnung|(?:ich )?weiß (?:ich )?nicht)",
    "blames": r"\b(?:wieder|immer noch|warum hast du)\b",
    "gives up": r"\b(?:nicht|keine?n?)\b.*\bmehr\b",
    "negation": r"\b(?:nicht|nie|niemals|keine?n?|(?:an)?statt)\b",
    "gives a reason": r"\bweil\b",
    "qualifies": r"\b(?:vor|nach|außer|für|bei)\b",
    "chooses": r"\b(?:verwende|nutze|benutze)n?\b|\bnimm\b",
    "names a value": r"\b(?:mit|auf|in|als|ist|sind)\b",
    "relies on": r"\b(?:mit|nimm|verwende|nutze|benutze)(?: immer)? $",
    "abandons": r"\bwir sind von ([\w.+#/@-]{1,40}) (?:auf|zu)\b",
}
