"""The words for a fix, for upkeep and for new work in languages other than English."""

# ruff: noqa: RUF001

import re
import unicodedata
from enum import Enum
from functools import cache
from typing import NamedTuple


class Meaning(Enum):
    """What a subject says. They are in order of precedence: a subject with a fix in any clause is a fix."""

    FIX = 1
    UPKEEP = 2
    NEW_WORK = 3


class Words(NamedTuple):
    """Verbose regular expressions, each searched for in one clause of a subject."""

    fix: str
    typo: str  # upkeep wherever it stands
    upkeep: str  # upkeep if it is what was fixed, and not where the defect showed
    new_work: str
    crash: str  # a defect, even if a typo caused it


# The words that English and Romance texts share, which a message in any language may borrow.
_BORROWED_FIX = r"(?<![\w./-])(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?)\b"
_BORROWED_TYPO = r"\b(?:typos?|readme|changelog|javadocs?)\b"
_BORROWED_UPKEEP = r"docs?|tests?|ci|build|\w*lint(?:er)?|warnings?"

_CHINESE = Words(
    fix=r"""修[复復正补補] | [纠糾改更]正 | 修好 | 解[决決] (?!方案)
        | (?:修改|处理|處理|避免|防止) .* (?:缺陷|崩[溃潰]|死[锁鎖]|泄[漏露]|空指[针針]|的[问問][题題])
        | 修改 .* [错錯][误誤]$""",
    typo=r"[错錯][别別]?字 | 拼[写寫](?![检檢]查) | [笔筆][误誤]",
    upkeep=rf"""(?:文[档檔] | [说說]明文件 | [注註][释釋解] | [测測][试試] | [单單][测測] | 示例
        | [缩縮][进進排] | 代[码碼](?:格式|[风風]格) | 警告 | [编編][译譯] | [构構]建
        | \b(?:{_BORROWED_UPKEEP})\ ?)
        (?:用例|案例)? (?:[中里裡]?的?(?:[错錯][误誤]|[问問][题題]|失[败敗]|[链鏈]接|描述|格式))?
        (?:修[复復正])? $""",
    new_work=r"^(?:新增|添加|增加|新加|[实實][现現]|支持|支援)",
    crash=r"崩[溃潰] | [闪閃]退 | 死[锁鎖] | 空指[针針]",
)
_JAPANESE = Words(
    fix=r"""修正 | 不具合 | (?<!デ)バグ | (?<![見りきみ])直(?:す|し) | 解消 | (?<![ァ-ー])フィックス
        | (?:エラー|クラッシュ|問題)[をにの]?(?:対応|対処|回避|解決)""",
    typo=r"誤字 | 脱字 | 誤記 | タイポ(?!グラフ) | スペルミス | 綴り",
    upkeep=rf"""(?:ドキュメント | コメント | テスト(?:コード|ケース)? | 警告 | インデント | ビルド
        | \b(?:{_BORROWED_UPKEEP})\ ?) (?:の?(?:誤り|間違い|エラー|失敗|リンク))?
        [をの]?\ ?(?:微?修正|直|解消|fix)""",
    new_work=r"(?:追加|実装|導入)(?:する|した|しました)?$",
    crash=r"クラッシュ | 落ちる | デッドロック",
)
_KOREAN = Words(
    fix=r"""수정(?:함|됨|했\w*|하였\w*|합니다|한다|하기|\ ?완료)?$
        | (?<!디)버그 | 고[침쳤치쳐] | 해결 | (?<!\w)(?:핫)?픽스""",
    typo=r"오타 | 오탈자 | 맞춤법",
    upkeep=rf"""(?:문서 | 주석 | 테스트(?:\ ?(?:코드|케이스))? | 경고 | 들여쓰기 | 빌드 | 리드미
        | \b(?:{_BORROWED_UPKEEP})) (?:\ ?(?:오류|에러|실패|내용))?
        \ ?[을를]?\ ?(?:수정|고[침쳤치]|해결|fix)""",
    new_work=r"(?:추가|구현)(?:함|했\w*|합니다)?$",
    crash=r"크래시 | 데드락",
)
_RUSSIAN = Words(
    fix=r"""\b(?:исправ(?!н)\w+ | почин\w+ | устран[иеёя]\w+ | поправ(?:ил|лен|ить)\w*
        | (?:по|баг|хот)?фикс(?:ы|ил\w*|ить|ен\w*)? | пофикшен\w* | баг[аиу]?)\b""",
    typo=r"\b(?:опечат|орфограф|правописан)",
    upkeep=rf"""\b(?:документаци\w+ | тест(?:ы|ов|а|е|ах)? | комментари\w+ | сборк\w+ | предупреждени\w+
        | отступ\w* | форматировани\w+ | {_BORROWED_UPKEEP}) (?:$|\ (?:для|в|к|после)\b)""",
    new_work=r"^(?:добав|реализ)",
    crash=r"\b(?:падени|краш|вылет|утечк|зависани)",
)
_GERMAN = Words(
    fix=r"""\b(?:beheb(?:e|en|t) | behoben | \w*behebung(?:en)? | korrigier(?:e|en|t)
        | (?:fehler)?korrektur(?:en)? | gefixt | reparier(?:e|en|t) | berichtigt
        | (?:fehler|problem|absturz)\ (?:.*\ )?(?:beseitigt|gelöst))\b""",
    typo=r"\b(?:tipp?fehler|schreibfehler|rechtschreib|vertipper)",
    upkeep=rf"""\b(?:doku(?:mentation)? | kommentare?n? | warnung(?:en)? | formatierung | einrückung
        | {_BORROWED_UPKEEP}) (?:$|\ (?:behoben|beheben|korrigier|gefixt|reparier|für\b|in\b|im\b))""",
    new_work=r"^(?:neue[rs]?|füge|implementiere)\b | \b(?:hinzugefügt|hinzufügen|implementiert)$",
    crash=r"\b(?:absturz|abstürze|speicherleck)",
)
_FRENCH = Words(
    # "Correction" alone is English too.
    fix=r"""\b(?:corrig(?:e|er|ée?s?) | correctifs? | corrections?\ (?:d[ue]|des|d['’]\w+|erreur|bogue|sur)
        | répar(?:e|er|ée?s?|ation) | résou(?:t|d|dre) | résolue?s? | bogues?)\b""",
    typo=r"\b(?:fautes?\ de\ frappe|coquilles?|orthographe)\b",
    upkeep=rf"""\b(?:documentation | commentaires? | avertissements? | indentation | {_BORROWED_UPKEEP})
        (?:\ unitaires?)? (?:$|\ (?:d[ue]|des|dans|pour|corrig\w+)\b)""",
    new_work=r"^(?:ajout|implément)",
    crash=r"\b(?:plantage|fuite)",
)
_SPANISH = Words(
    # "Arreglo" is also an array.
    fix=r"""\b(?:corrig(?:e|ió|iendo) | correg(?:ir|í|id[oa]s?) | correcci[oó]n(?:es)?
        | arregl(?:a|ar|é|ad[oa]s?|ando) | ^arreglos? | solucion(?:a|ar|é|ad[oa]s?|ando)
        | repar(?:a|ar|ad[oa]s?) | resuel(?:ve|t[oa]s?))\b""",
    typo=r"\b(?:erratas?|ortogr[aá]f[ií]\w+|tipográfic\w+|de\ tipeo)\b",
    upkeep=rf"""\b(?:documentaci[oó]n | comentarios? | pruebas? | advertencias? | {_BORROWED_UPKEEP})
        (?:\ unitari[oa]s?)? (?:$|\ (?:del?|en|para|corregid\w+|arreglad\w+)\b)""",
    new_work=r"^(?:se\ )?(?:añad|agreg|implementa(?:r|d[oa])?\b)",
    crash=r"\b(?:cuelgue|fuga|caída)",
)
_PORTUGUESE = Words(
    fix=r"""\b(?:corrig(?:e|ir|iu?|id[oa]s?|indo) | corre[cç]{1,2}(?:[aã]o|[oõ]es)
        | consert(?:[ao]|ar|ei|ad[oa]s?|ando) | resolvid[oa]s? | arrum(?:a|ar|ei|ad[oa]|ando)
        | resolve\ (?:[ao]\ )?(?:problema|erro|falha))\b""",
    typo=r"\bdigita[cç][aã]o\b",
    upkeep=rf"""\b(?:documenta[cç][aã]o | comentários? | testes? | avisos? | {_BORROWED_UPKEEP})
        (?:\ unitários?)? (?:$|\ (?:d[aeo]s?|n[ao]s?|em|para|corrigid\w+)\b)""",
    new_work=r"^adicion",
    crash=r"\b(?:travamento|vazamento)",
)
_IN_LATIN_LETTERS = (_GERMAN, _FRENCH, _SPANISH, _PORTUGUESE)
_IN_OTHER_SCRIPTS = (_CHINESE, _JAPANESE, _KOREAN, _RUSSIAN)

# These stay text until a message needs them, for compiling them would slow every start.
_WIDE = "[^\x00-\u2e7f]"  # the scripts of East Asia
_SEAM = rf"(?<=[!-~])(?={_WIDE})|(?<={_WIDE})(?=[!-~])"
_OTHER_SCRIPT = f"[\u0400-\u04ff]|{_WIDE}"
_ASIDE = r""""[^"]*"|`[^`]*`|「[^」]*」|\([^)]*\)|\#\d+"""
_BETWEEN_CLAUSES = r"[,;、。]|\.(?:\ |$)|并且?|並且?|以及|\ (?:и|und|et|y|e|및)\ "


def spaced(text: str) -> str:
    """Text in which an English word stands apart from East Asian letters, with plain punctuation.

    >>> spaced("fix登录失败")
    'fix 登录失败'
    """
    return text if text.isascii() else re.sub(_SEAM, " ", unicodedata.normalize("NFKC", text))


def meaning_of(subject: str) -> Meaning | None:
    """What a `spaced` subject says in another language. None if it has no word that we know.

    >>> [meaning_of(text).name for text in ("Absturz behoben", "誤字を修正", "Añade la corrección")]
    ['FIX', 'UPKEEP', 'NEW_WORK']
    """
    is_latin = subject.isascii() or not re.search(_OTHER_SCRIPT, subject)
    languages, subject = _IN_LATIN_LETTERS if is_latin else _IN_OTHER_SCRIPTS, subject.lower()
    if is_latin and not _any_of(languages, "fix", "typo", "new_work").search(subject):
        return None
    clauses = re.split(_BETWEEN_CLAUSES, re.sub(_ASIDE, "", subject))
    found = set()
    for clause in clauses:
        label, _, rest = clause.rpartition(":")
        heading, said = (_clause_meaning(part.strip(" !"), languages) for part in (label, rest))
        # "Correctif : ajoute un test de nullité" is a fix, and "Correctif : coquille" is not.
        found.add(heading if heading is Meaning.FIX and said is not Meaning.UPKEEP else said)
    return next((meaning for meaning in Meaning if meaning in found), None)


def _clause_meaning(clause: str, languages: tuple[Words, ...]) -> Meaning | None:
    def has(*kinds: str) -> bool:
        return bool(_any_of(languages, *kinds).search(clause))

    if has("new_work"):
        return Meaning.NEW_WORK
    if (has("typo", "upkeep") or re.search(_BORROWED_TYPO, clause)) and not has("crash"):
        return Meaning.UPKEEP
    return Meaning.FIX if has("fix") or re.search(_BORROWED_FIX, clause) else None


@cache
def _any_of(languages: tuple[Words, ...], *kinds: str) -> re.Pattern[str]:
    return re.compile("|".join(getattr(words, kind) for words in languages for kind in kinds), re.VERBOSE)
