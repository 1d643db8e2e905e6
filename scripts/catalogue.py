"""Bring a language's catalogue up to date with the source, keeping its translations.

    python scripts/catalogue.py de

This writes segmentr/locales/de.po. Fill in each empty `msgstr`, and reports take `lang="de"`.
"""

import ast
import sys
from pathlib import Path

from babel.messages import Catalog, pofile

PACKAGE = Path(__file__).parent.parent / "segmentr"
HEADER = """msgid ""
msgstr ""
"Language: {lang}\\n"
"Plural-Forms: {plurals}\\n"
"Content-Type: text/plain; charset=utf-8\\n"

"""
TEMPLATES_TAKEN = {"msg": 1, "plural": 2}


def templates():
    """Every message in the source, once: a template, or a pair of singular and plural."""
    found = {}
    for path in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and (count := TEMPLATES_TAKEN.get(getattr(node.func, "id", None))):
                texts = tuple(ast.literal_eval(argument) for argument in node.args[:count])
                found[texts if count > 1 else texts[0]] = None
    return list(found)


def read(lang):
    path = PACKAGE / "locales" / f"{lang}.po"
    if not path.exists():
        return Catalog(lang)
    with path.open("rb") as file:
        return pofile.read_po(file, lang)


def write(lang, translations):
    catalogue = Catalog(lang)
    for template in templates():
        catalogue.add(template, translations.get(template)).flags.clear()
    with (PACKAGE / "locales" / f"{lang}.po").open("wb") as file:
        file.write(HEADER.format(lang=lang, plurals=catalogue.plural_forms).encode())
        pofile.write_po(file, catalogue, width=0, no_location=True, omit_header=True)


if __name__ == "__main__":
    write(sys.argv[1], {message.id: message.string for message in read(sys.argv[1])})
