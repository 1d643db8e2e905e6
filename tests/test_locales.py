from string import Formatter

import pytest

from scripts import catalogue
from segmentr.messages import Wording, languages

# A catalogue may use this in place of the Latin name that the template shows.
LOCAL_FORMS = {"place_name_zh": "place_name"}


def fields(template):
    return {(LOCAL_FORMS.get(name, name), form) for _, name, form, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("lang", languages()[1:])
def test_a_catalogue_has_every_message_with_its_figures(lang):
    translations = {message.id: message.string for message in catalogue.read(lang) if message.id}
    assert set(translations) == set(catalogue.templates()), "run scripts/catalogue.py"
    for template, translation in translations.items():
        wanted = fields(template if isinstance(template, str) else template[1])
        for form in [translation] if isinstance(translation, str) else translation:
            assert form, template
            assert {(name, "list" if style == "series" else style) for name, style in fields(form)} == wanted


def test_every_format_that_a_template_names_exists():
    forms = {form for each in catalogue.templates() for _, form in fields("".join(each))}
    assert {form for form in forms if form and not hasattr(Wording, form)} == set()
