"""Which columns of an order log play which part, and how the export lays an order out over its lines."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from segmentr.errors import InputError
from segmentr.io.cells import Cells
from segmentr.io.columns import AMOUNT, CUSTOMER, DATE, ORDER, PRICE, QUANTITY, Role
from segmentr.io.orders.statuses import NO, YES
from segmentr.io.receipt import Choice
from segmentr.io.values.text import filled, fold, is_text, words
from segmentr.messages import msg

# The statuses of a shipment, a refund or a customer say nothing of whether an order was paid.
STATUS = Role("where", msg("Status column"), "text", (
    "(?:order|financial|payment|transaction|invoice|purchase|sales?|post|line|item)?status|(?:order|payment)state"
    "|(?:订单|交易|支付|付款)?(?:当前)?状态|(?:bestell|zahlungs)status|statut|estado",
))  # fmt: skip
FLAG = Role(
    "where", msg("Status column"), "text", ("(?:is|was)?(?:cancell?ed|voided|refunded|returned|paid)",)
)
REFUND = Role("amount", msg("Refund column"), "number", (
    "(?:converted|order|total)?(?:amountrefunded|refund(?:ed|s)?(?:amount|total|value)?)|(?:已|成功)?退款金额",
))  # fmt: skip
CANCELLED = Role(
    "where", msg("Cancellation column"), "date", ("cancell?(?:ed|ation)(?:at|on|date)|取消时间",)
)
CURRENCY = Role("where", msg("Currency column"), "text", ("(?:converted|order)?currency(?:code)?|币种|货币",))

#: How regular a habit of the export must be to be taken for one.
NEARLY_ALL = 0.9
#: Fewer orders than this can show a habit by chance.
MANY_ORDERS = 5

# Taobao's amount paid, and anything called net, has had its refunds taken off already.
_NET = r"\bnet\b|refund|实际支付|实付|实收"
# WooCommerce, known by its billing e-mail or its user column, gives every guest the id 0.
_WOOCOMMERCE = "billingemail|emailbilling|customeruser(?:id)?"
_GUESTS = ("guest", "anonymous", "walk-in", "散客", "游客", "非会员")


@dataclass(frozen=True)
class OrderColumns:
    """How a log was read, in plain values that a saved model can keep."""

    customer: str
    date: str
    #: Either `amount`, or `quantity` times `price`.
    amount: str | None = None
    quantity: str | None = None
    price: str | None = None
    order: str | None = None
    #: Money given back, to take off the amount beside it.
    refund: str | None = None
    #: When the order was cancelled, if it was.
    cancelled: str | None = None
    currency: str | None = None
    #: The amount is its order's total, and is repeated on the order's lines.
    order_totals: bool = False
    #: For each status column, the values (trimmed, in lower case) that are not revenue.
    void: dict[str, tuple[str, ...]] = field(default_factory=dict)
    #: Customer ids that stand for nobody in particular.
    guests: tuple[str, ...] = ()
    #: Columns that are written on one line of each order and hold for all its lines.
    from_first_line: tuple[str, ...] = ()

    def named(self) -> dict[str, str]:
        """The columns in use, by the name that each has among the typed lines."""
        parts = ["customer", "date", "amount", "quantity", "price", "order"]
        parts += ["refund", "cancelled", "currency"]
        named = {part: getattr(self, part) for part in parts} | self.statuses()
        return {part: column for part, column in named.items() if column is not None}

    def details(self, sample: pa.Table) -> list[str]:
        """The columns that can tell apart two lines of one order, day and amount."""
        longest = pc.max(pc.utf8_length(sample[self.date].cast(pa.string()))).as_py() or 0
        timed = longest > len("2024-12-31")
        known = (self.customer, self.order, self.amount, None if timed else self.date)
        return [column for column in sample.column_names if column not in known]

    def statuses(self) -> dict[str, str]:
        return {f"status{at}": column for at, column in enumerate(self.void)}


def find_columns(
    cells: Cells, given: Mapping[str, str | None], like: OrderColumns | None
) -> tuple[OrderColumns, list[Choice]]:
    """The columns `given` by option, else those of `like` that are here too, else the ones that fit.

    A status that `where=` names is the user's to judge, and is left alone.
    """
    filtered = filtered_columns(cells)
    wanted = _as_before(cells, given, like)
    found = {role: cells.find(role, wanted[role.option]) for role in (CUSTOMER, DATE)}
    found |= _money(cells, wanted)
    by_day = like is not None and like.order is None and wanted["order"] is None
    found[ORDER] = None if by_day else cells.find(ORDER, wanted["order"], required=False)
    _refuse_double_duty(found)
    choices = [role.choice(column, given[role.option]) for role, column in found.items() if column]
    if found[ORDER] is None:
        decision = msg("none, so all that a customer bought on one day counts as one order")
        choices.append(Choice(ORDER.noun, decision, option="order"))

    money = " ".join(words(found.get(AMOUNT) or ""))
    flags = [each for each in cells.candidates(FLAG) if _is_flag(cells.sample[each])]
    judged = [*cells.candidates(STATUS), *(each for each in flags if each not in found.values())]
    refunds = [each for each in cells.candidates(REFUND) if each not in (*flags, *found.values())]
    columns = OrderColumns(
        **{role.option: column for role, column in found.items()},  # type: ignore[arg-type]
        refund=None if re.search(_NET, money) else _in_same_currency(refunds, money),
        cancelled=next((each for each in cells.candidates(CANCELLED) if each not in filtered), None),
        currency=_in_same_currency(cells.candidates(CURRENCY), money),
        void={column: () for column in judged if column not in filtered},
    )
    columns = replace(columns, guests=_guests(cells, columns.customer))
    return replace(columns, from_first_line=_on_one_line(cells.sample, columns, filtered)), choices


def filtered_columns(cells: Cells) -> list[str]:
    return [cells.resolve(name) for name in cells.where or ()]


def _as_before(
    cells: Cells, given: Mapping[str, str | None], like: OrderColumns | None
) -> dict[str, str | None]:
    wanted = dict(given)
    money = ("amount", "quantity", "price")
    here = {fold(column): column for column in cells.columns}
    for option in given if like else ():
        if given[option] is None and not (option in money and any(given[each] for each in money)):
            wanted[option] = here.get(fold(getattr(like, option) or ""))
    return wanted


def _money(cells: Cells, wanted: Mapping[str, str | None]) -> dict[Role, str | None]:
    """The amount, or else the quantity and the price."""
    amount, quantity, price = (wanted[option] for option in ("amount", "quantity", "price"))
    if amount is not None and (quantity, price) != (None, None):
        raise InputError(
            "Give either amount= (what a line or an order came to) or quantity= and price=, not both."
        )
    if (quantity, price) == (None, None):
        priced = bool(cells.candidates(PRICE))
        if (amount := cells.find(AMOUNT, amount, required=not priced)) is not None:
            return {AMOUNT: amount}
    price = cells.find(PRICE, price)
    quantity = cells.find(QUANTITY, quantity, required=False)
    return {AMOUNT: price} if quantity is None else {QUANTITY: quantity, PRICE: price}


def _refuse_double_duty(found: Mapping[Role, str | None]) -> None:
    # A time stamp can well number the orders, and a table may have one order for each customer.
    taken: dict[str | None, Role] = {}
    for role, column in found.items():
        if role is not ORDER and (other := taken.setdefault(column, role)) is not role:
            raise InputError(
                f"Column {column!r} cannot be both {other.option}= and {role.option}=. Name another for one."
            )


def _is_flag(cells: pa.ChunkedArray) -> bool:
    values = pc.unique(filled(cells)).to_pylist()
    return bool(values) and all(fold(each).removesuffix(".0") in (*YES, *NO) for each in values)


def _in_same_currency(candidates: list[str], amount: str) -> str | None:
    """Stripe has each figure twice: as it was charged, and converted."""
    same = (each for each in candidates if ("converted" in fold(each)) == ("converted" in amount))
    return next(same, None)


def _guests(cells: Cells, customer: str) -> tuple[str, ...]:
    ids = pc.unique(filled(cells.sample[customer]))
    is_woocommerce = any(re.fullmatch(_WOOCOMMERCE, "".join(words(column))) for column in cells.columns)
    guests = [*_GUESTS, "0"] if is_woocommerce else _GUESTS
    ids = ids.cast(pa.string())
    return tuple(ids.filter(pc.is_in(pc.utf8_lower(ids), pa.array(guests))).to_pylist())


def _on_one_line(sample: pa.Table, columns: OrderColumns, filtered: list[str]) -> tuple[str, ...]:
    """The columns that, as in Shopify's export, are filled in on just one line of each longer order."""
    parts = [columns.customer, columns.date, columns.amount, columns.cancelled, *columns.void, *filtered]
    written = {column: _is_written(sample[column]) for column in parts if column}
    gappy = [column for column, cells in written.items() if not pc.all(cells).as_py()]
    if columns.order is None or not gappy:
        return ()
    flags = pa.table(
        [sample[columns.order], *map(written.get, gappy)], ["order", *map(str, range(len(gappy)))]
    )
    sums = [(name, "sum") for name in flags.column_names[1:]]
    orders = flags.filter(_is_written(flags["order"])).group_by("order").aggregate([*sums, ([], "count_all")])
    longer = orders.filter(pc.greater(orders["count_all"], 1))
    once = {}
    for at, column in enumerate(gappy):
        lines = longer[f"{at}_sum"].to_numpy()
        if lines.any() and (lines == 1).sum() >= NEARLY_ALL * (lines > 0).sum():
            once[column] = int((lines == 1).sum())
    if len(once) < 2 and max(once.values(), default=0) < MANY_ORDERS:
        return ()
    # A cancellation is rare, so the first rows may show none; an empty status can only mean the order's.
    return tuple(dict.fromkeys([*once, *filter(None, [columns.cancelled, *columns.void])]))


def _is_written(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if is_text(cells.type):
        return pc.fill_null(pc.not_equal(pc.utf8_trim_whitespace(cells), ""), False)
    return pc.invert(pc.is_null(cells, nan_is_null=True))
