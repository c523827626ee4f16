"""What a column's name says about its content."""

import re

from core.data.words import fold

_PERSON = r"pat(ient)?|pt|subj(ect)?|participant|person|animal"
_RECORD = (
    r"record|case|sample|specimen|study|hosp(ital)?|nhs|serial|row|chart|file|folder|accession"
    r"|reg(istration|istry)?|admission|i\.?p\.?d?|o\.?p\.?d?|[mc]\.?r|ur|sl|sr|s|lab|medical.record"
)
_IDENTIFIER = re.compile(
    r"(^|[\W_])(id|uuid|uhid|usubjid|mrn|seqn|nik)($|[\W_])"
    rf"|^({_PERSON}|{_RECORD})[\W_]*(id|no\.?|nr\.?|num|number|#)$"
    rf"|^({_PERSON}|record|case|sample|study|chart)[\W_]*(code|key|name)$"
    r"|^(pid|subjid|no\.?|nr\.?|#|№.*|nomor|nama|(first|last|full|sur|fore)?[\W_]*name)$"
    r"|编号|編號|序号|住院号|病案号|病历号|姓名|^фио$|^номер|^пациент$"
)
_CAMEL_CASE_ID = re.compile(r"[a-z]I[Dd]$")
_BARE = re.compile(r"patient|subject|participant|record|case|sample|study|hospital|nhs|serial|row")
_PATIENT = re.compile(
    rf"^({_PERSON}|usubjid|subjid|pid|mrn|uhid)($|[\W_]|id|n[oru])|пациент|患者|病人"
)
_SHARED = re.compile(
    r"(^|[\W_])(site|cent(er|re)|clinic|facility|ward|bed|room|unit|dept|department|region|doctor"
    r"|surgeon|physician|provider|operator|device|type|group|stage|diag\w*|dx|icd\d*|tnm|atc|drg"
    r"|drug|procedure|test|item|source|disposition)($|[\W_]|id$)|^(hospital|study|visit|week|day)$"
)
_WHEN = re.compile(
    r"[dhmwy]|is|at|by|in|to|after|within|one|five|hospital|icu|discharge"
    r"|(hour|day|week|month|year|yr|mo)s?"
)
_AGE = re.compile(
    r"(patient.?)?age([\W_]+(at|on|in)[\W_].*)?|年龄|年齢|возраст|usia|umur|edad|alter"
)


def words_of(name: str) -> list[str]:
    """Without numbers, so that "Death90d" is "death" and "d", and with "noCAD" as two."""
    return re.findall(r"[^\W\d_]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def subject_of(name: str) -> list[str]:
    """Its words without those that say when: "Death at 90 days" and "death28d" have one subject."""
    return [word for word in words_of(name) if not _WHEN.fullmatch(word)]


def names_an_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(fold(name)) or _CAMEL_CASE_ID.search(name))


def may_name_an_identifier(name: str) -> bool:
    """ "Case" heads case numbers, or the words "case" and "control"."""
    return bool(_BARE.fullmatch(fold(name)))


def names_a_patient(name: str) -> bool:
    return bool(_PATIENT.search(fold(name)))


def names_something_shared(name: str) -> bool:
    """A ward, a surgeon or a diagnosis may have a code that repeats, and is no patient."""
    return bool(_SHARED.search(fold(name))) and not names_a_patient(name)


def names_an_age(name: str) -> bool:
    return bool(_AGE.fullmatch(fold(name)))
