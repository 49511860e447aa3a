"""Drives `dino --lsp` through pytest-lsp. `DINO_BINARY` names the program."""

import os
from collections.abc import AsyncIterator
from pathlib import Path

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

pytestmark = pytest.mark.asyncio

SHAPES = """\
// A rectangle with equal sides.
pub class square (side: int) {
  priv var secret = 0;
  // Its area, times `scale`.
  fun area (scale: int = 1): int { side * side * scale; }
}
pub fun unit (): square { square (1); }
fun helper {}
"""

MAIN = """\
import shapes;
val tile = shapes.square (3);
putln ("\U0001f995", tile.area (2), $"{tile.side}");
"""

SERVER = ClientServerConfig(server_command=[os.environ.get("DINO_BINARY", "dino"), "--lsp"])


@pytest_lsp.fixture(config=SERVER)  # type: ignore[misc]
async def client(lsp_client: LanguageClient, tmp_path: Path) -> AsyncIterator[None]:
    (tmp_path / "shapes.d").write_text(SHAPES)
    (tmp_path / "main.d").write_text(MAIN)
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities, root_uri=tmp_path.as_uri()))
    yield
    await lsp_client.shutdown_session()


def units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class Document:
    """An open file, whose text may differ from what is saved."""

    def __init__(self, client: LanguageClient, path: Path, text: str) -> None:
        self.client, self.text, self.id = client, text, types.TextDocumentIdentifier(path.as_uri())
        item = types.TextDocumentItem(self.id.uri, "dino", 1, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def at(self, mark: str) -> types.Position:
        """The position of the `|` in `mark`, the rest of which is in the text."""
        lines = self.text[: self.text.index(mark.replace("|", "")) + mark.index("|")].split("\n")
        return types.Position(len(lines) - 1, units(lines[-1]))

    def replace(self, old: str, new: str) -> None:
        change = types.TextDocumentContentChangePartial(types.Range(self.at("|" + old), self.at(old + "|")), new)
        version = types.VersionedTextDocumentIdentifier(2, self.id.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))
        self.text = self.text.replace(old, new, 1)

    async def hover(self, mark: str) -> str:
        hover = await self.client.text_document_hover_async(types.HoverParams(self.id, self.at(mark)))
        return hover.contents.value if hover and isinstance(hover.contents, types.MarkupContent) else ""

    async def problems(self) -> list[types.Diagnostic]:
        await self.hover("|")  # Diagnostics come before the next answer.
        return list(self.client.diagnostics[self.id.uri])

    async def completions(self, mark: str) -> set[str]:
        found = await self.client.text_document_completion_async(types.CompletionParams(self.id, self.at(mark)))
        return {item.label for item in (found.items if isinstance(found, types.CompletionList) else found or [])}


def places(locations: object) -> list[tuple[str, int, int]]:
    found = locations if isinstance(locations, list | tuple) else [locations]
    return sorted((Path(it.uri).name, it.range.start.line, it.range.start.character) for it in found)


async def test_diagnostics_follow_edits(client: LanguageClient, tmp_path: Path) -> None:
    main = Document(client, tmp_path / "main.d", MAIN)
    assert await main.problems() == []
    main.replace("tile.area", "tiles.area")
    [problem] = await main.problems()
    assert problem.range == types.Range(main.at("|tiles"), main.at("tiles|"))
    main.replace("tiles", "tile")
    main.replace("(3)", '("three")')
    [problem] = await main.problems()
    assert "int" in problem.message and problem.range.start.line == 1


async def test_an_unsaved_module_counts(client: LanguageClient, tmp_path: Path) -> None:
    main = Document(client, tmp_path / "main.d", MAIN)
    Document(client, tmp_path / "shapes.d", SHAPES).replace("pub class", "class")
    assert "private" in (await main.problems())[0].message


async def test_completion_in_an_unfinished_file(client: LanguageClient, tmp_path: Path) -> None:
    main = Document(client, tmp_path / "new.d", MAIN + "fun f (width) {\n  if (wid")
    assert {"width", "tile", "shapes", "putln"} <= await main.completions("if (wid|")
    main.replace("if (wid", "if (shapes.")
    assert await main.completions("if (shapes.|") == {"square", "unit"}
    main.replace("if (shapes.", "if (shapes.unit ().")
    assert await main.completions("unit ().|") == {"side", "area"}
    main.replace("shapes.unit ().", "math.")
    assert "sqrt" in await main.completions("math.|")


async def test_hover_and_signature_help(client: LanguageClient, tmp_path: Path) -> None:
    main = Document(client, tmp_path / "main.d", MAIN + "shapes.unit ().area (")
    shown = await main.hover("tile.ar|ea")
    assert "area (scale: int = 1): int" in shown and "Its area, times `scale`." in shown
    assert "putln (" in await main.hover("put|ln")
    params = types.SignatureHelpParams(main.id, main.at("().area (|"))
    found = await client.text_document_signature_help_async(params)
    assert found and "scale: int" in found.signatures[0].label and found.active_parameter == 0


async def test_definition_and_references_across_modules(client: LanguageClient, tmp_path: Path) -> None:
    main = Document(client, tmp_path / "main.d", MAIN)
    found = await client.text_document_definition_async(types.DefinitionParams(main.id, main.at("tile.|side")))
    assert places(found) == [("shapes.d", 1, 18)]
    client.text_document_did_close(types.DidCloseTextDocumentParams(main.id))
    shapes = Document(client, tmp_path / "shapes.d", SHAPES)
    params = types.ReferenceParams(types.ReferenceContext(True), shapes.id, shapes.at("fun |area"))
    assert places(await client.text_document_references_async(params)) == [("main.d", 2, 18), ("shapes.d", 4, 6)]


async def test_rename(client: LanguageClient, tmp_path: Path) -> None:
    main = Document(client, tmp_path / "main.d", MAIN)
    edit = await client.text_document_rename_async(types.RenameParams(main.id, main.at(".|square"), "tile_shape"))
    assert edit and edit.changes
    assert {Path(uri).name: len(edits) for uri, edits in edit.changes.items()} == {"main.d": 1, "shapes.d": 3}
    for mark, name in (("|putln", "say"), ("val |tile", "for"), ("val |tile", "putln")):
        with pytest.raises(Exception, match="`"):
            await client.text_document_rename_async(types.RenameParams(main.id, main.at(mark), name))


async def test_symbols_and_tokens(client: LanguageClient, tmp_path: Path) -> None:
    shapes = Document(client, tmp_path / "shapes.d", SHAPES)
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(shapes.id))
    assert symbols and [symbol.name for symbol in symbols] == ["square", "unit", "helper"]
    assert isinstance(symbols[0], types.DocumentSymbol)
    assert "area" in [member.name for member in symbols[0].children or []]
    main = Document(client, tmp_path / "main.d", '"\U0001f995"; val x;')
    tokens = await client.text_document_semantic_tokens_full_async(types.SemanticTokensParams(main.id))
    assert tokens and [list(tokens.data[part::5]) for part in (1, 2)] == [[0, 6, 4], [4, 3, 1]]


async def test_formatting(client: LanguageClient, tmp_path: Path) -> None:
    main = Document(client, tmp_path / "main.d", "putln(1);")
    params = types.DocumentFormattingParams(main.id, types.FormattingOptions(8, False))
    assert [edit.new_text for edit in await client.text_document_formatting_async(params) or []] == ["putln (1);\n"]
    main.replace(");", "")
    assert not await client.text_document_formatting_async(params)


async def test_nothing_is_run(client: LanguageClient, tmp_path: Path) -> None:
    main = Document(client, tmp_path / "main.d", f'%{{\n#error no\n%}}\nopen ("{tmp_path}/made", "w");')
    assert await main.problems() == []
    assert not (tmp_path / "made").exists()
