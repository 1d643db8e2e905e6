import pyarrow as pa
import pytest

from segmentr.errors import InputError
from segmentr.io.columns import AMOUNT, CUSTOMER, DATE, ID, LATITUDE, LONGITUDE, ORDER, PRICE, QUANTITY, find

DAY = "2024-01-31 10:00"


def sample(row):
    """Two rows, so that no two columns are copies of each other."""
    return pa.table(
        {name: [value, value and value + " " * at] for at, (name, value) in enumerate(row.items(), 1)}
    )


EXPORTS = {
    "Shopify": (
        {"Name": "#1001", "Email": "a@b.c", "Paid at": DAY, "Subtotal": "9", "Total": "10", "Created at": DAY,
         "Lineitem price": "9", "Billing Name": "Ann", "Id": "55", "Refunded Amount": "0", "Phone": "1"},
        ("Email", "Created at", "Total", "Name"),
    ),
    "WooCommerce": (
        {"Order Number": "7", "Order Date": DAY, "Customer Note": "x", "Email (Billing)": "a@b.c",
         "Order Subtotal Amount": "9", "Order Total Amount": "10", "Order Total Tax Amount": "1"},
        ("Email (Billing)", "Order Date", "Order Total Amount", "Order Number"),
    ),
    "WooCommerce with guests": (
        {"order_id": "7", "order_number": "7", "order_date": DAY, "paid_date": DAY, "order_total": "10",
         "order_key": "wc_x", "customer_id": "0", "customer_user": "0", "customer_email": "a@b.c",
         "billing_email": "a@b.c"},
        ("customer_email", "order_date", "order_total", "order_id"),
    ),
    "Stripe": (
        {"id": "ch_3N", "Created date (UTC)": DAY, "Amount": "9", "Amount Refunded": "0",
         "Converted Amount": "10",
         "Customer ID": "cus_1", "Customer Email": "a@b.c", "Invoice ID": None, "Card ID": "card_1"},
        ("Customer ID", "Created date (UTC)", "Converted Amount", "id"),
    ),
    "Taobao": (
        {"订单编号": "1", "买家会员名": "王", "买家支付宝账号": "x", "总金额": "9", "买家实际支付金额": "8",
         "订单创建时间": DAY, "订单付款时间 ": DAY, "联系手机": "1"},
        ("买家会员名", "订单创建时间", "买家实际支付金额", "订单编号"),
    ),
    "a till": (
        {"会员卡号": "1", "消费日期": DAY, "消费金额（元）": "9", "流水号": "1"},
        ("会员卡号", "消费日期", "消费金额（元）", "流水号"),
    ),
    "Complete Journey": (
        {"household_id": "1", "store_id": "1", "basket_id": "1", "sales_value": "9",
         "transaction_timestamp": DAY},
        ("household_id", "transaction_timestamp", "sales_value", "basket_id"),
    ),
    "contents overrule a name": (
        {"client": "A", "sales": "Ann", "total": "9", "time": "10:30", "booked": DAY, "born": None},
        ("client", "booked", "total", None),
    ),
}  # fmt: skip


@pytest.mark.parametrize(("row", "expected"), EXPORTS.values(), ids=EXPORTS)
def test_order_logs(row, expected):
    roles = (CUSTOMER, DATE, AMOUNT, ORDER)
    assert tuple(find(role, sample(row), required=False) for role in roles) == expected


@pytest.mark.parametrize(
    ("role", "name", "fits"),
    [
        (QUANTITY, "QTY", True),
        (PRICE, "UnitPrice", True),
        (AMOUNT, "UnitPrice", False),
        (AMOUNT, "Discount amount", False),
        (LATITUDE, "Pickup_Latitude", True),
        (LATITUDE, "store lat", True),
        (LATITUDE, "flat", False),
        (LONGITUDE, "经度", True),
        (LONGITUDE, "salon", False),
        (ID, "CLIENTNUM", True),
        (ID, "contact", False),
    ],
)
def test_names(role, name, fits):
    assert find(role, sample({name: "1"}), required=False) == (name if fits else None)


def test_a_tie_lists_both_and_the_option():
    with pytest.raises(InputError, match=r"'amount' and 'revenue' could each be.*amount='amount'"):
        find(AMOUNT, sample({"amount": "1", "revenue": "2"}))


def test_no_fit_lists_the_candidates():
    with pytest.raises(InputError, match=r"amount=\. Candidates: 'x'\.$"):
        find(AMOUNT, sample({"x": "1", "who": "Ann"}))


def test_a_given_name():
    table = sample({"Net Spend": "1", "other": "2"})
    assert find(AMOUNT, table, " net_spend") == "Net Spend"
    with pytest.raises(InputError, match="Did you mean 'Net Spend'"):
        find(AMOUNT, table, "net spned")
