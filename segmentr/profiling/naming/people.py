"""Vocabulary: who customers are, what they own and owe, and where they belong."""

from segmentr.messages import msg
from segmentr.profiling.naming import ideas
from segmentr.profiling.naming.concepts import (
    Concept,
    Phrase,
    adjective,
    having,
    noun,
    of_age,
    of_kind,
    placed,
)

AGE = Concept(
    r"age( (in )?years| group| band| range| bracket| category)?|年龄段?|年纪|岁数",
    high=of_age(msg("older")),
    low=of_age(msg("younger"), ideas.STARTER),
    each=placed(msg("aged {value}")),
)
#: Ages in whole years, inclusive, whose words hold whatever the other customers' ages.
LIFE_STAGES = (
    (0, 34, of_age(msg("young"), ideas.STARTER, 1.1)),
    (40, 59, of_age(msg("middle-aged"))),
    (60, 120, placed(msg("aged 60 and over"), ideas.PERSONAL, 1.1)),
)

_RETIREES = noun(msg("retirees"), ideas.PERSONAL, 1.15, second=of_age(msg("retired")))
_CHILDREN = r"(kids?|child(ren)?)( ?(at |in )?(home|household))?"
_TEENS = r"teen(ager)?s?( ?(at |in )?(home|household))?"
_KIDS = Concept(
    rf"{_CHILDREN}|有?(子女|孩子|小孩)(数量?|个数)?",
    high=having(msg("larger families"), ideas.FAMILY),
    some=noun(msg("parents"), ideas.FAMILY, second=having(msg("kids"))),
    none=having(msg("no kids")),
)

PEOPLE = (
    AGE,
    Concept(
        r"((household|family|gross|net|personal) )?(income|salary|earnings|wages?)"
        r"( (level|band|group|range|bracket|category))?|(家庭|个人)?[年月]?(收入|薪资?|工资)(水平"
        r"|等级|区间)?",
        high=adjective(msg("high-income"), ideas.PREMIUM, 1.15),
        low=adjective(msg("lower-income"), ideas.ENTRY, 1.15),
        middle=adjective(msg("mid-income")),
        each=placed(msg("earning {value}"), clarity=0.8),
        has_common_nouns=True,
    ),
    # Where teenagers have a column of their own, the kids are the younger ones.
    Concept(
        _CHILDREN,
        some=having(msg("young kids"), ideas.FAMILY),
        none=having(msg("no young kids"), clarity=0.7),
        label=msg("young kids at home"),
        beside=r"\bteen",
        family=_KIDS,
    ),
    Concept(
        _TEENS,
        some=having(msg("teenagers"), ideas.FAMILY),
        none=having(msg("no teenagers"), clarity=0.7),
        label=msg("teenagers at home"),
        family=_KIDS,
    ),
    _KIDS,
    Concept(
        r"depend[ae]nts?|家属|受?抚养人数",
        high=having(msg("several dependants"), ideas.FAMILY),
        some=having(msg("dependants"), ideas.FAMILY),
        none=having(msg("no dependants")),
    ),
    Concept(
        r"(household|family) (size|members)|家庭(人数|规模|人口数?)",
        high=placed(msg("in larger households"), ideas.FAMILY),
        low=placed(msg("in small households")),
    ),
    Concept(r"partner|spouse|有?(伴侣|配偶)", some=having(msg("a partner")), none=having(msg("no partner"))),
    Concept(r"married|已婚|结婚", some=of_kind(msg("married")), none=of_kind(msg("unmarried"))),
    Concept(r"senior( citizen)?|老年人?", some=noun(msg("seniors"), ideas.PERSONAL)),
    Concept(r"student|学生", some=noun(msg("students"), ideas.STARTER)),
    Concept(r"retired|退休", some=_RETIREES),
    Concept(r"smok(er|es|ing)|吸烟", some=noun(msg("smokers")), none=noun(msg("non-smokers"))),
    Concept(
        r"home ?owner|owns? (home|house|realty|property)|有房产?",
        some=noun(msg("homeowners")),
        none=having(msg("no home of their own")),
    ),
    Concept(r"car owner|(owns? )?car|有车", some=noun(msg("car owners")), none=having(msg("no car"))),
    Concept(
        r"(?P<topic>vehicle|car|device|handset|phone|property|building) age|(?P<topic_zh>车|房)龄",
        high=having(msg("an older {topic}")),
        low=having(msg("a newer {topic}")),
    ),
    Concept(
        r"employees|staff|headcount|(company|firm|team) size|员工人?数|(公司|企业)规模",
        high=noun(msg("larger firms"), ideas.PERSONAL),
        low=noun(msg("smaller firms"), ideas.ENTRY),
        middle=noun(msg("mid-sized firms")),
    ),
    Concept(
        r"distance (to|from)( nearest)? (store|shop|branch|club|gym|venue)( miles)?|到?(门?店|网点)距离",
        high=placed(msg("farther away"), ideas.DIGITAL),
        low=adjective(msg("nearby")),
    ),
)

_MORTGAGE = having(msg("a home loan"), ideas.HOME), having(msg("no home loan"))

FINANCES = (
    Concept(
        r"((account|bank|savings|deposit) )?balances?|(账户|存款)?余额",
        high=having(msg("high balances")),
        low=having(msg("low balances")),
        middle=having(msg("mid-range balances")),
        none=having(msg("no balance")),
        some=having(msg("a balance"), clarity=0.7),
    ),
    Concept(
        r"assets|aum|net worth|wealth|资产(总?额|规模)?",
        high=adjective(msg("wealthier"), ideas.SAVINGS),
        low=adjective(msg("less wealthy"), ideas.ENTRY),
        worth=True,
    ),
    Concept(
        r"mortgage|(home|housing) loan|有?(房贷|住房贷款)",
        some=_MORTGAGE[0],
        none=_MORTGAGE[1],
    ),
    Concept(r"housing", some=_MORTGAGE[0], none=_MORTGAGE[1], label=msg("home loan"), beside=r"\bloans?\b"),
    Concept(
        r"personal loan|有?个人贷款",
        some=having(msg("a personal loan")),
        none=having(msg("no personal loan")),
    ),
    Concept(
        r"loans?",
        some=having(msg("a non-housing loan")),
        none=having(msg("no non-housing loan"), clarity=0.5),
        label=msg("non-housing loan"),
        beside=r"^(housing|mortgage|home loan)",
    ),
    Concept(r"loans?|有?贷款", some=noun(msg("borrowers")), none=having(msg("no loans"))),
    Concept(
        r"(credit|cr) card|有?信用卡", some=having(msg("a credit card")), none=having(msg("no credit card"))
    ),
    Concept(
        r"(credit |in )?default(ed|s)?|arrears|delinquen(t|cy)|(late|missed) payments?|overdue|(违约"
        r"|逾期)(次数)?",
        high=having(msg("frequent missed payments"), ideas.CARE),
        some=having(msg("missed payments"), ideas.CARE),
        none=having(msg("no missed payments")),
    ),
    Concept(
        r"(credit|fico) (score|rating)|信用(评?分|等级)",
        high=having(msg("higher credit scores"), ideas.PREMIUM),
        low=having(msg("lower credit scores"), ideas.CARE),
    ),
    Concept(
        r"credit limit|(信用|授信)额度",
        high=having(msg("high credit limits"), ideas.PREMIUM),
        low=having(msg("low credit limits")),
    ),
    Concept(
        r"(insurance )?claims|claim count|(理赔|出险)次数",
        high=noun(msg("frequent claimants")),
        low=having(msg("few claims")),
        some=having(msg("past claims")),
        none=adjective(msg("claim-free"), ideas.LOYALTY),
    ),
)

GENDER = Concept(r"gender|sex|性别")
MARITAL = Concept(r"(marital|civil|family|relationship)( status)?|婚姻(状况|状态)?")
EDUCATION = Concept(
    r"education( level)?|degree|qualification|学历|教育(程度|水平)",
    high=adjective(msg("highly educated")),
    low=having(msg("less formal education")),
    each=having(msg("{value} education"), clarity=0.9),
    has_common_nouns=True,
)
JOB = Concept(
    r"(job|occupation|profession|employment|work)( (type|status|category|title|role))?|职业|工作(类型)?",
    each=placed(msg("in {value} jobs")),
    has_common_nouns=True,
)
CONTRACT = Concept(
    r"(contract|billing)( (type|term|length|cycle|period))?|合[同约](类型|期限)?",
    each=placed(msg("on {value} contracts")),
    has_common_nouns=True,
)
CONTACT = Concept(
    r"contact( (method|type|channel))?|联系方式",
    each=placed(msg("reached by {value}"), clarity=0.6),
    label=msg("contact method"),
)
CHANNEL = Concept(
    r"((sales|purchase|order|booking|shopping) )?channel|(购买|销售|下单)?渠道",
    each=placed(msg("buying through {value}")),
)

HOME = Concept(r"(home|housing)( (status|ownership|tenure|type))?|residential status|住房(状况|类型)?")
GROUPS = (
    HOME,
    GENDER,
    MARITAL,
    EDUCATION,
    JOB,
    CONTRACT,
    Concept(
        r"((home|billing|shipping|sales) )?(region|city|town|state|province|country|county|district"
        r"|area|market"
        r"|territory|location|geography|borough|neighbou?rhood|island)|(所在)?(地区|区域|城市|省份?"
        r"|国家)(等级|级别)?",
        each=placed(msg("in {value}")),
    ),
    Concept(r"industry|sector|vertical|(所属)?行业", each=placed(msg("in {value}")), has_common_nouns=True),
    Concept(r"(home )?(store|branch|shop|club|outlet)|门店|网点", each=placed(msg("at {value}"))),
    Concept(
        r"((subscription|price|rate) )?(plan|tariff|package|subscription)( (type|name|tier))?|套餐(类型)?",
        each=placed(msg("on the {value} plan")),
    ),
    Concept(
        r"(loyalty|member(ship)?|card) (tier|level|type|category|status)|membership|tier|(会员|会员卡"
        r"|卡)(等级|级别|类型)",
        each=noun(msg("{value} members")),
        some=noun(msg("members")),
        none=noun(msg("non-members")),
    ),
    Concept(
        r"payment( (method|type|mode))?|(支付|付款)方式", each=placed(msg("paying by {value}"), clarity=0.85)
    ),
    Concept(
        r"(acquisition|signup|lead|traffic|referral) (channel|source)|source|(获客|注册|来源)渠道|来源",
        each=placed(msg("acquired through {value}")),
    ),
    CONTACT,
    CHANNEL,
    Concept(
        r"(login )?(device|platform|browser|os)( type)?|(登录)?设备|终端", each=noun(msg("{value} users"))
    ),
    Concept(
        r"((product|order|purchase) )?(category|brand|department)|product( line)?|(商品|购买)?(品类"
        r"|类目|品牌)",
        each=noun(msg("{value} buyers"), ideas.SPECIALIST),
    ),
    Concept(r"(?P<topic>.+) service", each=of_kind(msg("{value} {topic}"))),
    Concept(
        r"((account|business|buyer|guest|user|travell?er) )?(type|segment|persona)|species"
        r"|(客户)?(类型|类别)",
        each=of_kind(msg("{value}"), clarity=0.9),
    ),
    Concept(r"(vehicle|car) (type|class|make|brand)|车型", each=noun(msg("{value} drivers"))),
    Concept(
        r"(?P<topic>[a-z]{3,}) (type|class|level|style|category)",
        each=having(msg("{value} {topic}"), clarity=0.75),
    ),
)

#: Values with words of their own: the column they must be in (None for any), their pattern, the words.
VALUES: tuple[tuple[Concept | None, str, Phrase], ...] = (
    (None, r"female|wom[ae]n|女性?", of_kind(msg("female"), clarity=0.8)),
    (None, r"male|m[ae]n|男性?", of_kind(msg("male"), clarity=0.8)),
    (GENDER, r"f", of_kind(msg("female"), clarity=0.8)),
    (GENDER, r"m", of_kind(msg("male"), clarity=0.8)),
    (None, r"married|已婚", of_kind(msg("married"))),
    (MARITAL, r"single|unmarried|never married|未婚|单身", of_kind(msg("single"))),
    (None, r"divorced|离异|离婚", of_kind(msg("divorced"))),
    (None, r"widow(ed|er)?|丧偶", of_kind(msg("widowed"))),
    (MARITAL, r"together|partner(ed)?|cohabit\w+|同居", placed(msg("living with a partner"))),
    (None, r"students?|学生", noun(msg("students"), ideas.STARTER)),
    (None, r"retired|retirees?|pensioners?|退休(人员)?", _RETIREES),
    (None, r"unemployed|无业|失业", adjective(msg("unemployed"), ideas.ENTRY)),
    (None, r"self employed|freelancer?|个体户?|自由职业者?", adjective(msg("self-employed"))),
    (HOME, r"(home ?)?own(er|ed|s)?|自有", noun(msg("homeowners"), ideas.HOME)),
    (HOME, r"rent(er|ed|ing|s)?|tenant|租房|租住", noun(msg("renters"))),
    (JOB, r"manage(r|ment)|管理(人员|层)?", noun(msg("managers"))),
    (JOB, r"blue collar|manual|工人|蓝领", noun(msg("blue-collar workers"))),
    (JOB, r"white collar|office( worker)?|clerical|admin\w*|白领|职员", noun(msg("office workers"))),
    (JOB, r"technicians?|技术人?员", noun(msg("technicians"))),
    (JOB, r"professionals?|专业人[士员]", noun(msg("professionals"))),
    (JOB, r"entrepreneurs?|business owners?|企业主", noun(msg("business owners"))),
    (JOB, r"(full time |part time )?employed|salaried|在职", adjective(msg("employed"))),
    (
        EDUCATION,
        r"tertiary|university|graduat(e|ion)|bachelor'?s?( degree)?|本科|大学",
        adjective(msg("university-educated")),
    ),
    (EDUCATION, r"master'?s?( degree)?|post ?graduate|硕士|研究生", noun(msg("postgraduates"))),
    (EDUCATION, r"phd|doctorate|博士", having(msg("a doctorate"))),
    (EDUCATION, r"secondary|high school|高中|中学", having(msg("secondary education"), clarity=0.8)),
    (CONTRACT, r"month to month|monthly|按月|月付", placed(msg("on monthly contracts"), ideas.COMMIT)),
    (CONTRACT, r"(one|1) year|annual|yearly|一年|年付", placed(msg("on one-year contracts"))),
    (CONTRACT, r"(two|2) years?|两年", placed(msg("on two-year contracts"), ideas.LOYALTY)),
    (CHANNEL, r"online|web(site)?|internet|线上", of_kind(msg("online"), ideas.DIGITAL)),
    (CHANNEL, r"(mobile )?app|mobile", of_kind(msg("mobile"), ideas.DIGITAL)),
    (CHANNEL, r"(in )?store|shop|offline|线下|门店", of_kind(msg("in-store"), ideas.PERSONAL)),
    (CONTACT, r"cell(ular)?|mobile|手机", placed(msg("reached by mobile"), clarity=0.6)),
    (CHANNEL, r"direct|直销", of_kind(msg("direct"))),
    (None, r"corporate|企业(客户)?", of_kind(msg("corporate"), ideas.PERSONAL)),
    (None, r"urban|城镇", of_kind(msg("urban"))),
    (None, r"suburban|郊区", of_kind(msg("suburban"))),
    (None, r"rural|农村", of_kind(msg("rural"))),
    (None, r"pre ?paid|预付费", of_kind(msg("prepaid"), ideas.COMMIT)),
    (None, r"post ?paid|后付费", of_kind(msg("postpaid"))),
)
