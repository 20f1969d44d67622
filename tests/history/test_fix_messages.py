"""Squashes, and messages in other languages."""

# ruff: noqa: RUF001

import pytest

from astonish import assess, mine, szz
from astonish.history.fixes.messages import claim


def bullets(title, *commits, gap="\n\n"):
    return f"{title}\n\n" + gap.join(f"* {commit}" for commit in commits)


def by_git(*commits, title=""):
    """As `git merge --squash` writes it: newest first."""
    entries = (
        f"commit {'ab12' * 10}\nAuthor: T <t@x.test>\nDate:   Mon Jan 1 00:00:00 2024 +0000\n\n"
        + "".join(f"    {line}\n" for line in commit.splitlines())
        for commit in reversed(commits)
    )
    return f"{title}\n\nSquashed commit of the following:\n\n" + "\n".join(entries)


@pytest.mark.parametrize(
    "message",
    [
        bullets("Dark mode (#13)", "first draft", "fix", "review feedback"),
        bullets("Dark mode (#13)", "first draft", "Fix a crash in the toggle").replace("\n", "\r\n"),
        bullets("Dark mode (#13)", "fix contrast", "dark palette"),
        bullets("Dark mode (#13)", "fix"),
        bullets("Dark mode (#13)", "fix #12", "add a dark palette"),
        bullets("Dark mode (#13)", "draft", "Tidy\n\nThis fixes the toggle."),
        bullets("Dark mode (#13)", "draft", "fix #12"),
        bullets("feat: dark mode (#13)", "draft", 'Revert "draft"\n\nThis reverts commit 0123456789ab.'),
        bullets("Dark mode", "draft", "fix the toggle", gap="\n"),
        bullets("APP-7 Dark mode (#13)", "draft", "wrong colour").replace("Dark", "New dark"),
        "Dark mode\n\n- draft\n- fix the toggle\n\nSee merge request shop/web!13",
        "Merged PR 13: Dark mode\n\n- draft\n- fix the toggle",
        "Dark mode\n\nfix\n\nreview feedback",
        by_git("Dark mode", "Fix the toggle"),
        by_git("draft", "Fix the toggle", title="Dark mode"),
        by_git("Dark mode", *["Fix the toggle"] * 100),
    ],
)
def test_a_squashed_feature_is_no_fix(message):
    assert claim(message) == ""


@pytest.mark.parametrize(
    ("message", "evidence"),
    [
        (bullets("Fix the empty cart (#14)", "draft", "add a helper"), "keyword"),
        (bullets("fix(cart): totals (#14)", "feat: a helper", "wip"), "conventional"),
        (bullets("Empty carts (#14)", "Avoid a crash on an empty cart", "add a test", "fix lint"), "keyword"),
        (bullets("Empty carts (#14)\n\nThis fixes the total.", "draft", "more"), "keyword"),
        (bullets("Empty carts (#14)", "draft", "more\n\nFixes #9"), "issue"),
        (bullets("Empty carts (#14)", "draft\n\nFixes: 0123456789ab", "more"), "trailer"),
        (bullets("Empty carts (#14)", "fixed APP-9 Empty carts", "removed a magic string"), "keyword"),
        (bullets("Empty carts (#14)", "Empty carts\n\nThis fixes the total.", "more"), "keyword"),
        (by_git("Fix the empty cart", "Cover one more case"), "keyword"),
        (by_git("draft", "more", title="Fix the empty cart"), "keyword"),
        ("Cart work\n\n- Sort the items\n- Fix the total", "keyword"),
        ("Cart work\n\n* cart.c (sort): Sort the items.\n* cart.c (total): Fix the sum.", "keyword"),
    ],
)
def test_a_squashed_fix_is_one(message, evidence):
    assert claim(message) == evidence


FIXES = """\
修复边界判断错误 | 修復登入失敗 | 解决内存泄漏问题 | 修复文档上传失败 | 修改登录bug | fix登录失败
登录失败fix | 修复错别字导致的崩溃 | 新增导出，修复分页 | 【修复】测试环境下无法登录
ログインの不具合を修正 | 境界値のバグを直す | コメント投稿時のエラーを修正 | ログイン処理をfix
로그인 오류 수정 | 경계 조건 버그 수정 | 메모리 누수 해결 | Исправлена ошибка при входе
Починил пагинацию | фикс авторизации | Исправил тесты и исправил вход | Absturz beim Start behoben
Behebt Fehler im Parser | Grenzwert korrigiert | Fehlerbehebung: leere Liste | Corrige le calcul de la TVA
Correction du tri | Correctif pour la connexion | Résout le plantage | Corregido el error de inicio
Arregla la paginación | Se soluciona el fallo de carga | Corrección de errores | Corrigido erro no login
Correção do cálculo do frete | Conserta a paginação | APP-3: corrige a busca"""
OTHERS = """\
修复错别字 | 修正文档 | 修复单元测试 | 修复注释中的错误 | 文档修正 | fix文档 | fix: 拼写错误 | 修复README
修复typo | 修改默认端口 | 添加自动修复功能 | 添加fix命令 | 初始版本 | 使用prefix参数 | 誤字を修正
ドキュメントの修正 | テストを修正 | READMEを修正 | デバッグログを追加 | プレフィックスを変更
設計の見直し | 自動修正機能を追加 | 오타 수정 | 문서 수정 | 테스트 코드 수정 | 회원 정보 수정 기능 추가
디버그 로그 정리 | Исправлена опечатка | Исправил тесты | Исправления в документации | Добавлен префикс
Фиксированная ширина | Tippfehler behoben | Doku korrigiert | Tests repariert | Neue Regel
Fix Tippfehler | Corrige une faute de frappe | Correction des tests | Correction de la documentation
Ajoute la correction du texte | Corrige errata | Arregla las pruebas | Corrige la documentación
Ordena el arreglo | Corrige erro de digitação | Corrigindo testes | Corrige typo
Adiciona correção automática | Gamma correction for images | Publish the corrigendum
Resolve paths lazily | Use the concert solution | Show "corrigé" in the menu
Prepare a separate repartition"""


def each(messages):
    return messages.replace("\n", " | ").split(" | ")


@pytest.mark.parametrize("message", each(FIXES))
def test_fixes_in_other_languages(message):
    assert claim(message) == "keyword"


@pytest.mark.parametrize("message", each(OTHERS))
def test_upkeep_and_new_work_in_other_languages(message):
    assert claim(message) == ""


def test_conventional_types_hold_in_any_language():
    messages = "fix\N{FULLWIDTH COLON}添加空值检查", "feat: 修复工具", "docs: corrige le guide"
    assert [claim(message) for message in messages] == ["conventional", "", ""]


def test_a_long_history_without_a_fix_points_to_the_setting(repo):
    for number in range(45):
        repo.commit("Korjaa raja", {"a.py": f"limit = {number}\n"})
    for warnings in (mine(repo).warnings, assess(repo).warnings):
        assert len(warnings) == 1
        assert "No fix was recognised in 45 commits" in warnings[0]
        assert "fix-patterns" in warnings[0]
    assert mine(repo, "HEAD~20").warnings == szz(repo, ["HEAD"]).warnings == []
    repo.commit("Asetukset", {".astonish.toml": 'fix-patterns = ["^korjaa "]\n'})
    assert mine(repo).warnings == []
