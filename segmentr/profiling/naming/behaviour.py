"""Vocabulary: what customers buy, use and answer, and for how long they have done so."""

from dataclasses import replace

from segmentr.messages import msg
from segmentr.profiling.naming import ideas
from segmentr.profiling.naming.concepts import Concept, adjective, having, noun, placed

#: What shops commonly sell, as a header spells it and as it reads before "buyers".
GOODS = {
    r"wines?|葡萄酒|红酒": msg("wine"),
    r"beers?|啤酒": msg("beer"),
    r"drinks?|beverages?|饮料": msg("drinks"),
    r"coffee|咖啡": msg("coffee"),
    r"meats?|肉类": msg("meat"),
    r"fish|seafood|水产|海鲜": msg("fish"),
    r"fruits?|水果": msg("fruit"),
    r"vegetables?|veg|蔬菜": msg("vegetable"),
    r"fresh( food)?|生鲜": msg("fresh food"),
    r"frozen( food)?|冷冻食品": msg("frozen food"),
    r"dairy|milk|乳制品": msg("dairy"),
    r"bakery|烘焙": msg("bakery"),
    r"sweets?|candy|confectionery|糖果": msg("confectionery"),
    r"snacks?|零食": msg("snack"),
    r"grocer(y|ies)|food|食品": msg("grocery"),
    r"cloth(es|ing)|apparel|fashion|服[装饰]": msg("fashion"),
    r"shoes?|footwear|鞋类?": msg("footwear"),
    r"beauty|cosmetics?|美妆|化妆品": msg("beauty"),
    r"electronics?|数码|电子产品": msg("electronics"),
    r"furniture|homeware|家居|家具": msg("homeware"),
    r"books?|图书": msg("book"),
    r"toys?|玩具": msg("toy"),
    r"baby|母婴": msg("baby product"),
    r"pets?|宠物": msg("pet product"),
    r"sports?|运动": msg("sports"),
    r"jewell?e?ry|珠宝": msg("jewellery"),
    r"gold|黄金": msg("gold product"),
}
_GOODS = "|".join(GOODS)
_SPENT = r"(spend(ing)?|spent|expenditure)"
_ORDER = r"(purchase|order|transaction)"
_MANY = r"(s| count| frequency| times)"
_LATEST = r"(last|latest|most recent)"
_JOINING = (
    r"(customer|member(ship)?|client|join(ed|ing)?|sign(ed)? ?up|regist(ration|ered)|enrol+(ment|ed)?"
    r"|(account )?(open(ed)?|creat(ed|ion))|first (purchase|order)|start|acquisition|install(ed)?)"
)

_SPEND = Concept(
    rf"(amount )?{_SPENT}( amount| score| level)?|gmv|{_ORDER}s amount"
    rf"|total {_ORDER} (amount|value)|(消费|购买|交易|订单|充值)(总?金?额|水平|得分|评分)|消费",
    high=noun(msg("big spenders"), ideas.PROTECT, 1.2, second=adjective(msg("high-spending"))),
    low=noun(msg("light spenders"), ideas.STEP_UP, 1.2, second=adjective(msg("low-spending"))),
    middle=noun(msg("moderate spenders"), ideas.STEP_UP),
    some=adjective(msg("paying")),
    none=adjective(msg("non-paying"), ideas.ENTRY),
    worth=True,
)
_PURCHASES = Concept(
    rf"{_ORDER}{_MANY}|frequency|(购买|消费|交易|下单|订单)(次数|频次|频率|笔数|数量?)",
    high=noun(msg("frequent buyers"), ideas.LOYALTY),
    low=noun(msg("occasional buyers"), ideas.HABIT),
    none=having(msg("no purchases"), ideas.WELCOME),
    worth=True,
)
_RESPONSE = Concept(
    r"((campaign|offer) )?(respon(se|ded|der)|accepted)|响应(活动)?",
    some=noun(msg("campaign responders"), ideas.FOLLOW_UP),
    none=having(msg("no campaign response"), clarity=0.6),
)

_CALLS = Concept(
    r"call (duration|length)|通话时长", high=having(msg("longer calls")), low=having(msg("shorter calls"))
)
_OUTREACH = r"\b(contact|campaign|call)|营销|联系|触达"

TENURE = Concept(
    r"(tenure|seniority|(account|membership|relationship) (age|length)|(days|months|years) (as a|as"
    r"|with|on) (us|customer|member|client|books?|file|bank|platform)"
    rf"|membership (?=days|months|years)|(days|months|years) since {_JOINING})( ?(in )?(days|months|years))?"
    r"|(在网|入网|会员|注册|开户|入会)(时长|月数|天数|年限)|会龄",
    high=adjective(msg("long-standing"), ideas.LOYALTY),
    low=adjective(msg("newer"), ideas.WELCOME),
    middle=adjective(msg("mid-tenure"), clarity=0.8),
)
RECENCY = Concept(
    rf"recency( days)?|(days?|weeks|months) since ({_LATEST} )?({_ORDER}|visit|login|activity|booking"
    r"|stay|session|use)"
    rf"|{_LATEST} ({_ORDER}|visit|login) days( ago)?|(days|months) inactive|inactive (days|months)"
    r"|距?离?(上次|最近一?次?|最后一?次?)(购买|消费|下单|登录|到店|交易)距?今?(间隔|天数)+",
    high=placed(msg("not seen lately"), ideas.WIN_BACK),
    low=adjective(msg("recently active")),
)
SINCE = Concept(
    r"(days?|weeks|months|years) since (last |latest )?(?P<topic>.+)",
    high=having(msg("a less recent {topic}"), clarity=0.85),
    low=having(msg("a more recent {topic}"), clarity=0.85),
)
#: Headers of dates that, once counted back from today, are a tenure or a recency.
JOINED = (
    rf"((date|year)( of)? )?{_JOINING}( (date|year|at|on|since|time))?"
    r"|(注册|入会|开户|入网|加入|首购)(日期|时间|年份)"
)
LAST_SEEN = (
    rf"(date( of)? )?{_LATEST} ({_ORDER}|visit|login|activity|active|seen|booking|stay|session)( (date"
    r"|at|on|time))?"
    r"|(上次|最近|最后)一?次?(购买|消费|下单|登录|到店|交易)(日期|时间)"
)

BUYING = (
    TENURE,
    RECENCY,
    SINCE,
    Concept(
        rf"aov|(average )?(basket|ticket|cart)( (size|value))?|average {_ORDER}( (value|amount|size))?"
        rf"|{_ORDER} (value|size)|{_SPENT} per ({_ORDER}|visit)|客单价|笔单价",
        high=having(msg("large orders"), ideas.PREMIUM),
        low=having(msg("small orders"), ideas.STEP_UP),
    ),
    # Revenue may be ours from them or their own, and purchases a count or a sum: these words fit both.
    Concept(
        r"revenue|sales|turnover|销售额|营业额",
        high=adjective(msg("high-revenue"), ideas.LOYALTY, 1.1),
        low=adjective(msg("low-revenue"), ideas.STEP_UP),
        worth=True,
    ),
    Concept(
        r"purchases|transactions",
        high=noun(msg("heavy buyers"), ideas.LOYALTY),
        low=noun(msg("light buyers"), ideas.HABIT),
        worth=True,
    ),
    replace(_SPEND, pattern=r"monetary( value)?", label=msg("spend")),
    _SPEND,
    Concept(
        r"c?ltv|clv|(customer )?lifetime value|profit|margin|arpu|[am]rr|(终身|生命周期)价值|利润",
        high=adjective(msg("high-value"), ideas.LOYALTY, 1.1),
        low=adjective(msg("low-value"), ideas.STEP_UP),
        middle=adjective(msg("mid-value"), ideas.STEP_UP),
        worth=True,
    ),
    *(
        Concept(
            pattern,
            high=noun(msg("{topic} buyers"), ideas.SPECIALIST),
            some=noun(msg("{topic} buyers"), ideas.SPECIALIST),
            low=having(msg("low {topic} spend"), clarity=0.7),
            none=having(msg("no {topic} spend"), ideas.CROSS_SELL, 0.7),
            label=msg("{topic} spend"),
            family=_SPEND,
            worth=True,
        )
        for pattern in (
            rf"(amount|{_SPENT}|amount spent|sales)( on)? (?P<topic>{_GOODS})( products?)?",
            rf"(?P<topic>{_GOODS})( products?)? ?(amount|{_SPENT}|sales|(消费|购买)?金?额|消费)",
        )
    ),
    *(
        Concept(
            pattern,
            high=noun(msg("big {topic} spenders"), ideas.SPECIALIST),
            some=noun(msg("{topic} spenders"), ideas.SPECIALIST),
            low=having(msg("low {topic} spend"), clarity=0.7),
            none=having(msg("no {topic} spend"), ideas.CROSS_SELL, 0.7),
            family=_SPEND,
            worth=True,
        )
        for pattern in (
            rf"{_SPENT}( on)? (?P<topic>(?!per |ratio|rate|share|change|growth|trend|var"
            r"|std)[a-z]+( [a-z]+)?)",
            rf"(?P<topic>(?!max|min|last|first)[a-z]+( [a-z]+)?) {_SPENT}",
        )
    ),
    Concept(
        r"(monthly|average) (charges?|bill|fees?)( amount)?|月均?(费用?|租|话费|账单)",
        high=having(msg("high bills"), ideas.LOYALTY),
        low=having(msg("lower bills"), ideas.CROSS_SELL),
        middle=having(msg("mid-range bills")),
        worth=True,
    ),
    Concept(r"(\w+ )?(charges?|fees?|premiums?|billings?|revenue|sales)|费用|保费", worth=True),
    # Plurals that are sums of money, and so are high or low, not many or few.
    Concept(r"(\w+ )?(savings|deposits|costs|expenses|payments|funds|winnings|earnings|debts|dollars|euros)"),
    Concept(
        r"average (gift|donation)( amount| size)?",
        high=having(msg("large gifts"), ideas.PERSONAL),
        low=having(msg("small gifts"), ideas.STEP_UP),
        worth=True,
    ),
    Concept(
        rf"(deals?|discount(ed|s)?|promo(tion)?s?|coupons?|vouchers?)( ({_ORDER}s?|used?|usage"
        r"|redeemed|share|rate|ratio|percent))+"
        r"|coupons|(优惠券|折扣|促销)(使用|订单|购买)(次数|率|占比|数)?",
        high=noun(msg("deal seekers"), ideas.DEALS, 1.1),
        some=noun(msg("deal users"), ideas.DEALS),
        low=having(msg("little use of deals"), clarity=0.8),
        none=noun(msg("full-price buyers"), ideas.PREMIUM),
    ),
    _PURCHASES,
    *(
        Concept(
            rf"({channel}) ?({_ORDER}{_MANY}|(购买|消费|订单)(次数|数))",
            high=noun(shoppers, idea),
            some=noun(shoppers, idea),
            family=_PURCHASES,
            worth=True,
        )
        for channel, shoppers, idea in (
            ("web|online|internet|线上", msg("online shoppers"), ideas.DIGITAL),
            ("app|mobile", msg("app shoppers"), ideas.DIGITAL),
            ("(in )?store|shop|offline|线下|门店", msg("store shoppers"), ideas.PERSONAL),
            ("catalog(ue)?|mail", msg("catalogue shoppers"), ideas.SPECIALIST),
        )
    ),
    Concept(
        r"(returns?|refunds?)( (rate|ratio|share|percent))?|退[货款](率|次数)",
        high=noun(msg("frequent returners"), ideas.SERVICE),
        some=having(msg("returns"), ideas.SERVICE),
        low=having(msg("few returns")),
        none=having(msg("no returns")),
        beside=r"order|purchase|basket|spend|sales|items|购买|消费|订单",
    ),
    Concept(
        r"(products|policies|accounts|services)( (held|owned))?|(持有)?产品数量?",
        high=adjective(msg("multi-product"), ideas.LOYALTY),
        low=having(msg("few products"), ideas.CROSS_SELL),
        worth=True,
    ),
    Concept(
        rf"(trip|flight|ride|journey){_MANY}|(出行|飞行|乘车|乘机)次数",
        high=noun(msg("frequent travellers"), ideas.LOYALTY),
        low=noun(msg("occasional travellers"), ideas.HABIT),
        worth=True,
    ),
    Concept(
        rf"(stay|booking|reservation){_MANY}|(入住|预订)次数",
        high=noun(msg("frequent bookers"), ideas.LOYALTY),
        low=noun(msg("occasional bookers"), ideas.HABIT),
        worth=True,
    ),
    Concept(
        rf"(donation|gift){_MANY}|捐[赠款]次数",
        high=noun(msg("frequent givers"), ideas.LOYALTY),
        low=noun(msg("occasional givers"), ideas.HABIT),
        worth=True,
    ),
)

ENGAGEMENT = (
    Concept(
        rf"((web|website|site|online) (visit|session){_MANY}|page ?views)|(浏览|访问)(次数|量)",
        high=noun(msg("frequent web visitors"), ideas.CONVERT),
        low=having(msg("few web visits"), clarity=0.8),
    ),
    Concept(
        rf"((store|gym|club|branch) )?(visit|check ?in){_MANY}|attendance|到店次数",
        high=noun(msg("frequent visitors"), ideas.LOYALTY),
        low=noun(msg("occasional visitors"), ideas.HABIT),
    ),
    Concept(
        rf"(app )?((login|session){_MANY}|usage( hours| minutes)?)|active days|days active"
        r"|(watch|viewing|play|listening) ?(time|hours|minutes)|(hours|minutes) (watched|played|used"
        r"|streamed)"
        r"|登录(次数|天数)|活跃天数|(使用|观看|在线)时长",
        high=noun(msg("heavy users"), ideas.UPGRADE),
        low=noun(msg("light users"), ideas.ONBOARD),
        middle=noun(msg("moderate users")),
        none=adjective(msg("inactive"), ideas.WIN_BACK),
    ),
    Concept(
        r"(?P<topic>[a-z]+) (usage|used|use|consumption)( gb| mb| kwh| minutes| hours)?"
        r"|(?P<topic_zh>.{2,4}?)使?用量",
        high=noun(msg("heavy {topic} users"), ideas.UPGRADE),
        low=noun(msg("light {topic} users"), ideas.ONBOARD),
        some=noun(msg("{topic} users")),
        none=having(msg("no {topic} use")),
    ),
    Concept(
        r"uses? (?P<topic>.+)|(使用|开通)(?P<topic_zh>.+)",
        some=noun(msg("{topic} users")),
        none=having(msg("no {topic} use"), ideas.CROSS_SELL, 0.8),
    ),
    Concept(
        r"(mobile )?app( user| installed)?",
        some=noun(msg("app users"), ideas.DIGITAL),
        none=having(msg("no app"), clarity=0.8),
    ),
    Concept(
        r"active( member| user)?|活跃",
        some=adjective(msg("active")),
        none=adjective(msg("inactive"), ideas.WIN_BACK),
    ),
    Concept(
        r"engagement( score| level)?|活跃度",
        high=adjective(msg("highly engaged"), ideas.FOLLOW_UP),
        low=adjective(msg("less engaged"), ideas.ONBOARD),
    ),
    Concept(
        r"(e ?mail|newsletter) (opens|open rate|clicks|click rate)|e ?mails opened|open rate|邮件打开率",
        high=noun(msg("keen e-mail readers"), ideas.FOLLOW_UP),
        low=having(msg("little interest in e-mail"), clarity=0.8),
    ),
    Concept(
        r"newsletter( subscri\w+)?|subscri(bed|ber)|订阅",
        some=noun(msg("subscribers"), ideas.FOLLOW_UP),
        none=noun(msg("non-subscribers"), clarity=0.8),
    ),
    Concept(
        r"(loyalty |club )?member|loyalty( card| program(me)?)?|会员",
        some=noun(msg("members"), ideas.LOYALTY),
        none=noun(msg("non-members"), ideas.COMMIT),
    ),
    Concept(
        r"auto ?(pay|renew(al)?)|自动续费",
        some=adjective(msg("auto-renewing")),
        none=having(msg("no auto-renewal"), ideas.COMMIT),
    ),
    _RESPONSE,
    Concept(
        r"(accepted|responded( to)?) (campaign|offer) \w+",
        family=_RESPONSE,
    ),
    Concept(
        r"(campaign|marketing)( contacts| calls)?|contacts|(营销|联系|触达)次数",
        high=placed(msg("contacted often")),
        low=placed(msg("contacted less often"), clarity=0.7),
        label=msg("campaign contacts"),
        beside=_OUTREACH,
    ),
    Concept(
        r"(previous|prior|past)( (contacts|calls|campaigns))?",
        some=adjective(msg("previously contacted"), ideas.FOLLOW_UP),
        none=noun(msg("first-time contacts"), clarity=0.7),
        label=msg("previous contacts"),
        beside=_OUTREACH,
    ),
    Concept(
        r"duration",
        high=_CALLS.high,
        low=_CALLS.low,
        label=msg("call duration"),
        beside=r"^(contact|calls?)$",
    ),
    _CALLS,
    Concept(
        r"(satisfaction|csat|nps)( (score|rating|level))?|满意度(评分)?",
        high=adjective(msg("more satisfied"), ideas.LOYALTY),
        low=adjective(msg("less satisfied"), ideas.SERVICE),
    ),
    Concept(
        r"complain(ts?|ed)?|有?投诉(次数)?",
        high=having(msg("many complaints"), ideas.SERVICE),
        some=having(msg("complaints"), ideas.SERVICE),
        none=having(msg("no complaints"), clarity=0.7),
        label=msg("complaints"),
    ),
    Concept(
        r"(support|service|help ?desk) (tickets|calls|cases|requests|contacts)|工单数量?|客服(联系|咨询)次数",
        high=having(msg("many support requests"), ideas.SERVICE),
        some=having(msg("support requests"), ideas.SERVICE),
        low=having(msg("few support requests"), clarity=0.7),
        none=having(msg("no support requests"), clarity=0.7),
    ),
    Concept(
        r"churn(ed)?|exited|attrition|attrited|已?流失",
        some=adjective(msg("churned"), ideas.RETAIN),
        none=adjective(msg("retained"), clarity=0.6),
    ),
    Concept(
        r"churn (risk|score|probability)|流失(风险|概率)",
        high=adjective(msg("at-risk"), ideas.RETAIN),
        low=having(msg("low churn risk")),
    ),
)
