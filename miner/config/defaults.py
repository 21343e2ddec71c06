"""The defaults of the `[recall]` table, in a module that is light enough for the hook."""


class RecallDefaults:
    notice = True
    session_start_characters = 8000
    session_characters = 12_000
    minimum_confidence = 0.15
