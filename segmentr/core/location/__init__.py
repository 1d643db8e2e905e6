"""Facility location: the sites that cover most demand, shorten trips most, or win the largest share.

`plan.choose` is the way in. It turns demand and a goal into a discrete problem (`candidates`, `goals`,
`problems`), solves that (`search`, `bounds`, `exact`), and lets generated sites leave the grid (`moving`).
"""
