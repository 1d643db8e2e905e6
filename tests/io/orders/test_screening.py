"""Statuses, and each platform's export in its own layout. The rows are made up."""

import pytest

from segmentr import InputError
from segmentr.io.orders.statuses import void_kind

HEADER = "customer,order,date,amount,status"


@pytest.mark.parametrize(
    ("kind", "statuses"),
    [
        ("cancelled", ["Canceled", "wc-cancelled", "VOIDED", "Cancelled by buyer", "交易关闭", "已取消"]),
        ("unpaid", ["pending", "wc-on-hold", "Pending payment", "payment_failed", "等待买家付款", "待支付"]),
        ("refunded", ["refunded", "Fully refunded", "Returned", "退款成功"]),
        (
            None,
            ["paid", "partially_refunded", "Pending shipment", "not returned", "部分退款", "交易成功", "1"],
        ),
    ],
)
def test_void_kind(kind, statuses):
    assert {void_kind("status", status) for status in statuses} == {kind}


def test_void_orders_are_not_revenue_and_negative_rows_always_net(read, figures, aside):
    rows = ["100,paid", "50,Cancelled", "60,unpaid", "70,refunded", "-30,returned", "20,"]
    log = read(HEADER, *(f"a,{n},2024-01-0{n},{row}" for n, row in enumerate(rows, 1)))
    assert figures(log) == {"a": (0, 2, 90)}
    assert aside(log) == {"cancelled": (1, 50, (3,)), "unpaid": (1, 60, (4,)), "refunded": (1, 70, (5,))}
    assert {"cancelled", "returned", "voided"} <= {*log.columns.void["status"]}


@pytest.mark.parametrize(
    ("credit", "left"), [("1,2024-01-02,-100", 5), ("C1,2024-01-02,-100", 5), ("1,2024-01-02,-30", 75)]
)
def test_a_refund_is_not_taken_twice(read, figures, credit, left):
    log = read(HEADER, "a,1,2024-01-01,100,refunded", f"a,{credit},refunded", "a,2,2024-01-02,5,paid")
    assert figures(log)["a"][2] == left


def test_a_filter_on_the_status_overrides_our_judgement(read, figures):
    lines = HEADER, "a,1,2024-01-01,1,pending", "a,2,2024-01-01,2,paid", "a,3,2024-01-01,4,failed"
    assert figures(read(*lines, where={"status": ["paid", "pending"]})) == {"a": (0, 2, 3)}


def test_flags_are_statuses_and_a_shipments_status_is_not(read, figures):
    header = "customer,order,date,amount,refunded,is_paid,shipping_status"
    log = read(
        header,
        "a,1,2024-01-01,10,0,yes,pending",
        "a,2,2024-01-01,20,1,yes,sent",
        "a,3,2024-01-01,40,0,no,sent",
    )
    assert figures(log) == {"a": (0, 1, 10)}


SHOPIFY = (
    "Name,Email,Financial Status,Paid at,Fulfillment Status,Currency,Subtotal,Shipping,Total,Created "
    "at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem fulfillment status,Cancelled at,Refunded "
    "Amount,Id",
    "#1001,a@x.org,paid,2024-01-02 09:00:00 -0500,unfulfilled,USD,30.00,5.00,35.00,2024-01-01 23:30:00 -0500,1,Mug,10.00,pending,,0.00,51",  # noqa: E501
    "#1001,a@x.org,,,,,,,,2024-01-01 23:30:00 -0500,2,Tea,10.00,pending,,,",
    "#1002,a@x.org,refunded,,fulfilled,USD,50.00,0.00,50.00,2024-01-05 10:00:00 -0500,1,Pot,40.00,fulfilled,,50.00,52",  # noqa: E501
    "#1002,a@x.org,,,,,,,,2024-01-05 10:00:00 -0500,1,Mug,10.00,fulfilled,,,",
    "#1003,b@x.org,partially_refunded,,fulfilled,USD,80.00,0.00,80.00,2024-01-08 10:00:00 -0500,2,Pot,40.00,fulfilled,,25.00,53",  # noqa: E501
    "#1004,b@x.org,paid,,unfulfilled,USD,20.00,0.00,20.00,2024-01-09 10:00:00 -0500,1,Mug,10.00,pending,2024-01-09 11:00:00 -0500,0.00,54",  # noqa: E501
    "#1004,b@x.org,,,,,,,,2024-01-09 10:00:00 -0500,1,Tea,10.00,pending,,,",
)


def test_shopify(read, figures, aside):
    log = read(*SHOPIFY)
    assert figures(log) == {"a@x.org": (8, 1, 35), "b@x.org": (1, 1, 55)}
    assert aside(log) == {"cancelled": (2, 20, (7, 8)), "refunded": (2, 50, (4, 5)), "refunds": (0, 25, (6,))}


@pytest.mark.parametrize("where", [None, {"Financial Status": ["paid", "partially_refunded"]}])
def test_shopify_by_line_gives_every_line_its_orders_status(read, figures, where):
    log = read(*SHOPIFY, quantity="Lineitem quantity", price="Lineitem price", where=where)
    assert figures(log) == {"a@x.org": (8, 1, 30), "b@x.org": (1, 1, 55)}


def test_merged_cells_hold_for_the_whole_order(read, figures):
    log = read("order,customer,date,amount", "1,a,2024-01-01,5", "1,,,6", "2,b,2024-01-02,7", "2,,,8")
    assert figures(log) == {"a": (1, 1, 11), "b": (0, 1, 15)}


def test_woocommerce(read, figures):
    log = read(
        "Order Number,Order Status,Order Date,Email (Billing),Order Refund Amount,Order Total Amount,Item "
        "Name,Item Cost",
        "11,Completed,2024-01-01 10:00,a@x.org,5,30,Mug,10",
        "11,Completed,2024-01-01 10:00,a@x.org,5,30,Tea,20",
        "12,On hold,2024-01-02 10:00,a@x.org,0,99,Pot,99",
        "13,Processing,2024-01-03 10:00,b@x.org,0,10,Mug,10",
    )
    assert figures(log) == {"a@x.org": (2, 1, 25), "b@x.org": (0, 1, 10)}


def test_guests_are_not_one_big_customer(read, figures, aside):
    rows = "1,0,2024-01-01,5", "2,0,2024-01-01,6", "3,7,2024-01-01,8", "4,Guest,2024-01-01,1"
    assert aside(read("order_id,customer_user,order_date,order_total", *rows)) == {
        "no_customer": (3, 12, (2, 3, 5))
    }
    assert list(figures(read("order_id,customer_id,order_date,amount", *rows))) == ["0", "7"]


STRIPE = (
    "id,Created date (UTC),Amount,Amount Refunded,Currency,Converted Amount,Converted Amount Refunded,"
    "Converted Currency,Status,Customer ID,Customer Email,Invoice ID",
    "ch_1,2024-01-01 10:00:00,100.00,20.00,eur,110.00,22.00,usd,Paid,cus_a,a@x.org,",
    "ch_2,2024-01-01 11:00:00,50.00,0.00,usd,50.00,0.00,usd,Paid,cus_a,a@x.org,",
    "ch_3,2024-01-02 10:00:00,70.00,0.00,usd,70.00,0.00,usd,Failed,cus_a,a@x.org,",
    "ch_4,2024-01-02 10:00:00,30.00,30.00,usd,30.00,30.00,usd,Refunded,cus_b,b@x.org,in_1",
)


def test_stripe(read, figures):
    assert figures(read(*STRIPE)) == {"cus_a": (1, 2, 138)}
    with pytest.raises(InputError, match="EUR, USD, which cannot be summed"):
        read(*STRIPE, amount="Amount")
    assert figures(read(*STRIPE, amount="Amount", where={"Currency": "eur"})) == {"cus_a": (0, 1, 80)}


def test_taobaos_amount_paid_is_already_net(read, figures):
    lines = (
        "订单编号,买家会员名,总金额,买家实际支付金额,订单状态,订单创建时间,订单付款时间,退款金额",
        '="2001",小王,102,64,交易成功,2020/2/20 23:45,2020/2/20 23:45,38',
        '="2002",小王,37,0,等待买家付款,2020/2/21 0:00,,0',
        '="2003",小李,50,50,交易关闭,2020/2/21 0:00,2020/2/21 0:01,50',
    )
    assert figures(read(*lines)) == figures(read(*lines, amount="总金额")) == {"小王": (1, 1, 64)}
