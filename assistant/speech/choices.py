"""Turns the names in the settings into model folders and language codes."""

import locale
import os
import re
from pathlib import Path

from assistant.config import Settings
from assistant.errors import AssistantError, suggestion
from assistant.models.cache import ensure
from assistant.models.catalogue import catalogue
from assistant.threads import Progress

# The codes that Whisper knows, with their English names.
LANGUAGES = dict(
    pair.split(":")
    for pair in """
    af:afrikaans am:amharic ar:arabic as:assamese az:azerbaijani ba:bashkir be:belarusian bg:bulgarian bn:bengali
    bo:tibetan br:breton bs:bosnian ca:catalan cs:czech cy:welsh da:danish de:german el:greek en:english es:spanish
    et:estonian eu:basque fa:persian fi:finnish fo:faroese fr:french gl:galician gu:gujarati ha:hausa haw:hawaiian
    he:hebrew hi:hindi hr:croatian ht:haitian hu:hungarian hy:armenian id:indonesian is:icelandic it:italian
    ja:japanese jw:javanese ka:georgian kk:kazakh km:khmer kn:kannada ko:korean la:latin lb:luxembourgish ln:lingala
    lo:lao lt:lithuanian lv:latvian mg:malagasy mi:maori mk:macedonian ml:malayalam mn:mongolian mr:marathi ms:malay
    mt:maltese my:burmese ne:nepali nl:dutch nn:nynorsk no:norwegian oc:occitan pa:punjabi pl:polish ps:pashto
    pt:portuguese ro:romanian ru:russian sa:sanskrit sd:sindhi si:sinhala sk:slovak sl:slovenian sn:shona so:somali
    sq:albanian sr:serbian su:sundanese sv:swedish sw:swahili ta:tamil te:telugu tg:tajik th:thai tk:turkmen
    tl:tagalog tr:turkish tt:tatar uk:ukrainian ur:urdu uz:uzbek vi:vietnamese yi:yiddish yo:yoruba yue:cantonese
    zh:chinese
    """.split()  # noqa: SIM905
)
_CODES = (
    {code: code for code in LANGUAGES}
    | {name: code for code, name in LANGUAGES.items()}
    | {"mandarin": "zh", "中文": "zh", "cn": "zh", "nb": "no", "jv": "jw", "fil": "tl", "auto": "", "": ""}
)
_MARK_OF_A_MODEL = {"whisper": "model.bin", "vosk": "**/final.mdl"}


def language_code(name: str) -> str:
    """ "zh" for "zh", "zh-CN" or "Chinese"; empty for "auto"."""
    if (key := _without_region(name)) not in _CODES:
        raise AssistantError(f"There is no language '{name}'.{suggestion(key, _CODES) or ' Use a code such as en.'}")
    return _CODES[key]


def live_languages(settings: Settings) -> list[str]:
    named = [language_code(settings.language)] if settings.language else []
    if not any(named):
        named = [language_code(each) for each in settings.languages]
    if not any(named):
        named = [_CODES.get(_without_region(os.environ.get("LANG") or locale.getlocale()[0] or ""), ""), "en", "zh"]
    return list(dict.fromkeys(filter(None, named)))


def model_name(settings: Settings, name: str) -> str:
    """The name checked. With Vosk, "auto" and Whisper's sizes stand for the model of the language."""
    kinds = {each.name: each.kind for each in catalogue().values()} | {"auto": "whisper"}
    if settings.engine == "vosk" and kinds.get(name) == "whisper":
        chosen = live_languages(settings)
        offered = [f"vosk-{code}" for code in chosen if f"vosk-{code}" in kinds]
        if not offered:
            raise AssistantError(f"The catalogue has no Vosk model for '{chosen[0]}'. Give one's folder with --model.")
        return offered[0]
    if kinds.get(name) == settings.engine:
        return name
    if kinds.get(name) == "vosk":
        raise AssistantError(f"'{name}' is a Vosk model. Add --engine vosk.")
    folder = Path(name).expanduser()
    if not (name and folder.is_dir()):
        hint = suggestion(name, [each for each in kinds if kinds[each] == settings.engine])
        raise AssistantError(f"There is no speech model or folder '{name}'.{hint or ' See: assistant models list'}")
    if not any(folder.glob(_MARK_OF_A_MODEL[settings.engine])):
        wanted = "a Vosk model" if settings.engine == "vosk" else "a Whisper model in CTranslate2's format"
        raise AssistantError(f"{folder} does not hold {wanted}. Check --engine, or choose another folder.")
    return str(folder.absolute())


def model_folder(name: str, progress: Progress) -> Path:
    """Takes a name that `model_name` gave."""
    return ensure(name, progress) if name in catalogue() else Path(name)


def _without_region(name: str) -> str:
    return re.split(r"[-_.]", name.strip().casefold())[0]
