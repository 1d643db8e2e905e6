"""Things worth trying on a segment. Each is a test to run: the data shows who differs, not what works."""

from segmentr.messages import msg

PREMIUM = msg("Test premium ranges and early access, instead of discounts.")
ENTRY = msg("Test good-value offers, through low-cost channels.")
STEP_UP = msg("Test a modest step up, such as a bundle or a reward for spending a little more.")
FAMILY = msg("Test family bundles and offers timed to the school year.")
WELCOME = msg("Test a welcome programme for their first months.")
LOYALTY = msg("Test recognition for loyalty, and ask them for referrals.")
WIN_BACK = msg("Test a reminder or a win-back offer, and stop if they do not answer.")
HABIT = msg("Test a reason to come back sooner, such as a time-limited reward.")
DEALS = msg("Test smaller or rarer discounts, to learn how much of their buying depends on them.")
CROSS_SELL = msg("Test an offer of one product that they do not have yet.")
SPECIALIST = msg("Test offers built around what they already buy most.")
DIGITAL = msg("Test app and online offers first.")
CONVERT = msg("Test prompts that turn their visits into orders, such as saved baskets.")
PERSONAL = msg("Test a personal approach, by phone or in person.")
SERVICE = msg("Find out what goes wrong for them before selling them more.")
RETAIN = msg("Ask those who left why, and test a retention offer on those who remain.")
COMMIT = msg("Test an incentive to move to a longer commitment.")
CARE = msg("Check affordability before any offer, and test help with payments.")
SAVINGS = msg("Test savings, investment or other premium services.")
STARTER = msg("Test starter offers that can grow with them.")
FOLLOW_UP = msg("Test including them early in the next campaign.")
UPGRADE = msg("Test a larger plan or an add-on that fits their heavy use.")
ONBOARD = msg("Test tips and prompts that help them get more from what they have.")
PROTECT = msg("Test a benefit that rewards their spending, and watch for signs that it is slowing.")
HOME = msg("Test offers to do with the home, such as insurance.")
GENERAL = msg("Test a message written for this profile against your usual one.")

#: Trouble comes before any offer, even where only a minority of the segment shows it.
URGENT = (RETAIN, CARE, SERVICE)
