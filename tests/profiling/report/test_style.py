import datetime

import pytest

from segmentr.errors import InputError
from segmentr.profiling.report.style import Style


def test_keywords_win_over_the_file_whose_paths_are_its_own(tmp_path):
    (tmp_path / "logo.svg").write_text("<svg/>")
    (tmp_path / "acme.toml").write_text(
        'client = "Acme"\ncurrency = "EUR"\nlogo = "logo.svg"\ndate = 2025-01-31'
    )
    style = Style.of(config=tmp_path / "acme.toml", currency="gbp", title=None)
    assert (style.client, style.currency, style.date) == ("Acme", "GBP", datetime.date(2025, 1, 31))
    assert style.logo_uri() == "data:image/svg+xml;base64,PHN2Zy8+"


def test_options_as_people_type_them():
    style = Style.of(brand_color="c00", locale="en-GB", omit="method", date="2025-01-31")
    assert (style.brand_color, style.locale, style.omit) == ("#cc0000", "en_GB", ("method",))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"brand_color": "red;}"}, "brand_color must look like"),
        ({"currency": "$"}, "currency must be a code"),
        ({"locale": "xx_YY"}, "locale must be"),
        ({"lang": "fr"}, "no report language 'fr'"),
        ({"logo": "absent.png"}, "logo must be"),
        ({"templates": "absent"}, "templates must be a folder"),
        ({"tiles": "file:///{z}/{x}/{y}"}, "tiles must be a web address"),
        ({"date": "31/01/2025"}, "date"),
        ({"config": "absent.toml"}, "absent.toml"),
        ({"curency": "EUR"}, "Did you mean 'currency'"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(InputError, match=cause):
        Style.of(**options)
