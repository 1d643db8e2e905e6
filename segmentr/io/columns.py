"""Which column is the customer, the date, the amount or the latitude: from its name and its contents."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from segmentr.errors import InputError, unknown_name
from segmentr.io.receipt import Choice
from segmentr.io.values import dates, numbers
from segmentr.io.values.text import filled, fold, is_date, is_text, share, words
from segmentr.messages import Message, msg

# A usual name on a column that is mostly empty, such as Stripe's `Invoice ID`, is not the column wanted.
_MOSTLY = 0.5
_LOOKED_AT = 2_000


@dataclass(frozen=True)
class Role:
    """A part that a column can play.

    `tiers` are regular expressions, best first, for the whole of a name in lower case without spaces or
    punctuation. Two columns in one tier fit equally.
    """

    option: str
    noun: Message
    kind: Literal["id", "text", "number", "angle", "pair", "date"]
    tiers: tuple[str, ...]

    def choice(self, column: str, given: object = None) -> Choice:
        """The receipt's line for `column` in this role."""
        reason = msg("Found from its name and contents.") if given is None else msg("Named in the options.")
        return Choice(self.noun, column, reason, self.option)


_KEY = "(?:id|no|nr|num|number|code|key|ref|reference|uuid|编号|编码|号|代码)"
_PERSON = (
    "(?:customer|cust|client|cliente|kunden?|buyer|shopper|member|household|cum"
    "|客户|顾客|会员|买家|客戶|會員)"
)
_USER = "(?:user|account|contact|donor|patient|guest|subscriber|consumer|loyalty(?:card)?|用户|会员卡)"
_SALE = (
    "(?:order|invoice|transaction|trans|txn|tx|purchase|sales?|receipt|basket"
    "|订单|交易|销售|购买|消费|下单|訂單)"
)
_WHEN = "(?:date|datetime|time|timestamp|ts|dt|day|at|on|日期|时间|時間)"
_MONEY = "(?:amount|amt|value|total|revenue|金额|总额|额|金額)"
_EMAIL = f"(?:{_PERSON}|user|contact)?(?:email|emailaddress|mail|邮箱|电子邮件)"
_BILLING_EMAIL = "billingemail(?:address)?"
_PLACE = (
    "(?:geo|geolocation|gps|store|shop|site|location|address|home|customer|user|pickup|dropoff|start|end|origin"
    "|dest|destination|delivery|shipping|billing|cent(?:er|re|roid)|intpt|wgs(?:84)?|gcj(?:02)?|bd(?:09)?)"
)

CUSTOMER = Role("customer", msg("Customer column"), "id", (
    f"{_PERSON}unique{_KEY}",
    f"{_PERSON}{_KEY}|{_KEY}(?:de|du)?{_PERSON}|kundennummer|买家会员名",
    f"{_PERSON}|{_USER}{_KEY}|[cu]id|customeruser(?:id)?",
    _EMAIL,
    f"{_BILLING_EMAIL}|username|买家(?:昵称|账号|旺旺|支付宝账号)|openid|card{_KEY}",
    f"{_USER}|(?:{_PERSON}|{_USER})(?:name|名称|姓名|名)|(?:{_PERSON}|billing)?(?:phone|mobile|手机号?码?)|联系手机",
    f".+{_PERSON}{_KEY}",
))  # fmt: skip
DATE = Role("date", msg("Date column"), "date", (
    f"(?:order|订单|下单|訂單)(?:placed|created|purchase|创建)?{_WHEN}|ordered(?:at|on)|bestelldatum",
    f"{_SALE}{_WHEN}|date(?:of)?{_SALE}|purchased(?:at|on)|rechnungsdatum|kaufdatum",
    "date|datetime|datum|fecha|日期|(?:date)?created(?:at|on|date|time)?(?:utc|gmt)?|创建时间",
    f"(?:订单)?(?:paid|payment|processed|付款|支付|成交){_WHEN}|datepaid",
    "time|timestamp|day|data|时间",
))  # fmt: skip
AMOUNT = Role("amount", msg("Amount column"), "number", (
    "convertedamount|(?:买家)?(?:实际支付|实付|实收)(?:金额|款)?",
    f"net(?:sales|{_MONEY})|line{_MONEY}",
    f"{_MONEY}|sales|spend|spent|(?:{_SALE}|total|grand|dollar|总)(?:total)?{_MONEY}|total(?:price|sales|spend|spent|paid)"
    "|umsatz|betrag|montant|importe|valor|总价",
    f"(?:paid|payment|gross|支付|付款|成交|买家应付){_MONEY}|amountpaid|grosssales|paid|payment|买家应付货款",
    f"subtotal|monetary(?:value)?|gmv|{_MONEY}(?:usd|eur|gbp|cny|rmb|spent)|(?:item|product){_MONEY}",
))  # fmt: skip
QUANTITY = Role("quantity", msg("Quantity column"), "number", (
    "(?:lineitem|item|order|product)?(?:quantity|qty)(?:ordered|sold)?|units(?:sold)?|menge|anzahl|quantité|cantidad"
    "|(?:购买|商品|销售)?数量|宝贝总数量|件数",
))  # fmt: skip
PRICE = Role("price", msg("Price column"), "number", (
    "(?:unit|lineitem|item)price|price(?:each|perunit)|itemcost|einzelpreis|prixunitaire|(?:商品)?单价",
    "(?:product|sale|selling)?price|preis|prix|precio|(?:商品)?价格",
))  # fmt: skip
ORDER = Role("order", msg("Order column"), "id", (
    f"(?:order|主?订单|訂單){_KEY}|ordername|bestellnummer",
    f"(?:{_SALE}|bill|ticket|salesorder){_KEY}|rechnungsnummer|(?:交易)?流水号|单号",
    "order|invoice|transaction|receipt|basket|订单",
))  # fmt: skip
RECENCY = Role("recency", msg("Recency column"), "number", (
    "recency(?:in)?(?:days)?|dayssincelast(?:order|purchase)|最近(?:一次)?(?:消费|购买)(?:间隔|天数)", "r值?",
))  # fmt: skip
FREQUENCY = Role("frequency", msg("Frequency column"), "number", (
    "frequency|(?:消费|购买)(?:频率|频次|次数)",
    "(?:total|numberof|num|n)?(?:orders|purchases|transactions)(?:count)?|ordercount|订单数", "f值?",
))  # fmt: skip
MONETARY = Role("monetary", msg("Monetary column"), "number", (
    "monetary(?:value)?", f"(?:total|累计|消费|总)?(?:spen[dt]|sales|{_MONEY})", "m值?",
))  # fmt: skip
ID = Role("id", msg("Id column"), "id", (
    *CUSTOMER.tiers[:2], f"{_USER}{_KEY}|[cu]id", "id|编号|uuid", "customer|client|客户|顾客", _EMAIL,
))  # fmt: skip
LATITUDE = Role("lat", msg("Latitude column"), "angle", (
    "lat|latitude|纬度|緯度|breitengrad|latitud",
    f".*(?:latitude|纬度).*|{_PLACE}lat|lat(?:deg|dd|wgs84|gcj02|bd09)",
))  # fmt: skip
LONGITUDE = Role("lon", msg("Longitude column"), "angle", (
    "lon|lng|long|longitude|经度|經度|längengrad|longitud",
    f".*(?:longitude|经度).*|.*lng|{_PLACE}long?|(?:lon|lng)(?:deg|dd|wgs84|gcj02|bd09)",
))  # fmt: skip
NORTHING = Role(
    "lat", msg("Latitude column"), "number", ("northings?|(?:point)?y(?:coord|coordinate|坐标)?",)
)
EASTING = Role("lon", msg("Longitude column"), "number", ("eastings?|(?:point)?x(?:coord|coordinate|坐标)?",))
LAT_AND_LON = Role("lat", msg("Coordinates column"), "pair", (
    "latl(?:on|ng|ong)|l(?:on|ng|ong)lat|coordinates?|coords|geom|geometry|wkt|经纬度|坐标",
    "(?:geo)?(?:location|point|position)|gps",
))  # fmt: skip

# Shopify calls its order number `Name`, and Stripe a payment's just `id`: only the values tell.
_ORDER_BY_VALUE = {"name": r"^#\S*\d", "id": r"^(?:ch|py|pi|in)_"}


def resolve(name: object, columns: Sequence[str], option: str | None = None) -> str:
    """The column that the user means by `name`, whatever its case, spacing or punctuation."""
    for spelling in (str, fold, lambda text: "".join(words(str(text)))):
        matches = [column for column in columns if spelling(column) == spelling(name)]
        if len(matches) == 1:
            return matches[0]
    raise unknown_name("column" if option is None else f"{option}= column", name, columns)


def ranked(role: Role, sample: pa.Table) -> list[list[str]]:
    """The columns of `sample` that fit `role`, best first, in groups that fit equally."""
    ranks: dict[str, tuple[bool, int]] = {}
    for column in sample.column_names:
        tier = _tier(role, column, sample[column])
        if tier is not None and _holds(role.kind, _values(sample[column])):
            ranks[column] = (_is_sparse(role, column, sample), tier)
    if role is DATE and not ranks:
        return [group for group in [_dated(sample)] if group]
    return [[each for each in ranks if ranks[each] == rank] for rank in sorted(set(ranks.values()))]


def find(role: Role, sample: pa.Table, given: object = None, required: bool = True) -> str | None:
    """The column `given`, else the one that fits `role` best. A tie is refused."""
    if given is not None:
        return resolve(given, sample.column_names, role.option)
    groups = ranked(role, sample)
    if not groups:
        if not required:
            return None
        possible = [each for each in sample.column_names if _holds(role.kind, _values(sample[each]))]
        listed = ", ".join(map(repr, (possible or sample.column_names)[:30]))
        raise InputError(
            f"No {str(role.noun).lower()} was found. If the table has one, name it with {role.option}=. "
            f"{'Candidates' if possible else 'Its columns'}: {listed}."
        )
    first, *rivals = groups[0]
    if all(sample[first].equals(sample[each]) for each in rivals):
        return first
    # An optional id only labels rows, and an order's id and its number group the same rows.
    if (role is ID and not required) or (role is ORDER and _group_alike(sample.select(groups[0]))):
        return first
    raise InputError(
        f"{' and '.join(map(repr, groups[0]))} could each be the {str(role.noun).lower()}. "
        f"Name one with {role.option}=, for example {role.option}={first!r}."
    )


def _spellings(column: str) -> list[str]:
    # Brackets hold a unit or a zone, as in `Amount (USD)`, or a part of the name, as in `Email (Billing)`.
    return ["".join(words(name)) for name in (column, re.sub(r"(?<=.)[(（\[].*", "", column))]


def _tier(role: Role, column: str, values: pa.ChunkedArray) -> int | None:
    spellings = _spellings(column)
    if role is ORDER and (pattern := _ORDER_BY_VALUE.get(spellings[0])) and _mostly(_values(values), pattern):
        return -1
    tiers = (at for at, tier in enumerate(role.tiers) if any(re.fullmatch(tier, each) for each in spellings))
    return next(tiers, None)


def _values(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The first cells that are not empty."""
    return filled(column.drop_null()[:_LOOKED_AT])


def _mostly(values: pa.ChunkedArray, pattern: str) -> bool:
    return is_text(values.type) and share(values, pattern) >= _MOSTLY


def _holds(kind: str, values: pa.ChunkedArray) -> bool:
    """Whether `values` could be of this kind. Too many bad cells are refused later, with examples."""
    if not len(values) or kind == "text":
        return True
    if kind == "pair":
        return _mostly(values, r"(?i)^\W*(?:point\W*)?[\d.]+°?\s*[NSEW]?[,，; ]\s*[-−+]?\d")
    if kind == "id":
        return not (is_date(values.type) or pa.types.is_boolean(values.type))
    if kind != "date":
        shape = numbers.SHAPE if kind == "number" else r"^\D{0,2}[\d０-９]"
        return _mostly(values, shape) if is_text(values.type) else not is_date(values.type)
    return is_date(values.type) or _mostly(values.cast(pa.string()), rf"{dates.NUMBERED}|^\d\.\d+e")


def _is_sparse(role: Role, column: str, sample: pa.Table) -> bool:
    """Whether `column` has so many gaps that a less usual name fits `role` better."""
    values = sample[column]
    if role is CUSTOMER and any(
        re.fullmatch(f"{_EMAIL}|{_BILLING_EMAIL}", each)
        for name in sample.column_names
        for each in _spellings(name)
    ):
        # Guests have an e-mail address, but no id or, in WooCommerce, the id 0.
        if pc.any(pc.equal(values.cast(pa.string()), "0")).as_py():
            return True
    elif role is CUSTOMER or role.kind == "number":
        # An order's total may stand on its first line alone.
        return not len(_values(values))
    return values.null_count > _MOSTLY * len(values)


def _group_alike(ids: pa.Table) -> bool:
    distinct = ids.to_pandas().drop_duplicates()
    return all(distinct[column].is_unique for column in distinct)


def _dated(sample: pa.Table) -> list[str]:
    """The columns of dates, other than birthdays."""
    return [
        name
        for name in sample.column_names
        if not re.search("birth|dob|生日|出生", fold(name))
        and (is_date(sample[name].type) or _mostly(_values(sample[name]), dates.SHAPE))
    ]
