"""Which words in a status column mean that an order brought no money."""

import re
from collections.abc import Iterable
from typing import Literal, TypeAlias

from segmentr.io.values.text import fold, words

Void: TypeAlias = Literal["cancelled", "unpaid", "refunded"]

# Whole values only: "partially refunded", "pending shipment" and "cancellation requested" are sales.
_VOID: dict[Void, re.Pattern[str]] = {
    "cancelled": re.compile(
        r"(order )?(cancell?(ed)?( by .*| \(.*\))?|void(ed)?|rejected|trash|deleted|fraud(ulent)?"
        r"|(checkout |auto )?draft|abandoned)"
        r"|(订单|交易)?已?(取消|关闭|作废)(订单|交易)?(\(.*\))?"
        r"|storniert|annul[ée]e?|cancelad[oa]|annullato|geannuleerd"
    ),
    "unpaid": re.compile(
        r"(payment )?(pending|failed|declined|expired|blocked|incomplete|uncaptured)"
        r"|unpaid|not paid|on hold|(pending|awaiting|failed) payment|requires payment method"
        r"|(等?待(买家)?|未)(付款|支付)|(支付|付款|交易)失败"
        r"|unbezahlt|fehlgeschlagen|impay[ée]e?"
    ),
    "refunded": re.compile(
        r"(order |full(y)? )?(refund(ed)?|return(ed)?)( in full)?|charge(d )?back|reversed"
        r"|已?(全额)?(退款|退货|退货退款)(成功|完成)?"
        r"|(rück)?erstattet|rembours[ée]e?|reembolsad[oa]"
    ),
}

YES, NO = ("true", "yes", "y", "1", "是"), ("false", "no", "n", "0", "否")
_USUAL = ("canceled", "cancelled", "failed", "pending", "refunded", "returned", "unpaid", "voided", *YES, *NO)


def void_kind(column: str, status: str) -> Void | None:
    """Why an order with this `status` is not revenue, or None if it is."""
    status = re.sub(r"[\s_-]+", " ", fold(status)).removeprefix("wc ")  # WooCommerce writes wc-on-hold.
    if status in (*YES, *NO):  # A flag such as `is_cancelled` or `paid` has the status in its name.
        name = re.sub("^(is|was)", "", "".join(words(column)))
        status = name if status in YES else f"not {name}"
    return next((kind for kind, pattern in _VOID.items() if pattern.fullmatch(status)), None)


def void_values(column: str, seen: Iterable[str]) -> tuple[str, ...]:
    """What a saved model's SQL leaves out: the void values `seen`, and usual ones that may yet come."""
    return tuple(sorted({each.lower() for each in (*seen, *_USUAL) if void_kind(column, each)}))
