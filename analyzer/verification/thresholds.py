"""Every number by which a log's layout is guessed. A test fails if any of them moves."""

#: A wrong reading is right in up to half the rounds, as a coin would be. One that is right more often than this is
#: what it seems to be, and its other rounds are faults.
MOSTLY = 0.6
#: A pattern holds for a log if this share of its rows have it. The rest may be faults, splits or damage.
NEARLY_ALL = 0.9
#: For a column that nothing but its fit speaks for. Near misses, such as a total that counts every ace as 1, fit
#: nine rounds in ten, and would make a sound log fail.
ALL_BUT_A_FEW = 0.97
OFTEN, SELDOM, RARELY = 1 - MOSTLY, 1 - NEARLY_ALL, 1 - ALL_BUT_A_FEW

#: So many rows or values may agree by accident.
FEW = 4
#: With fewer rounds than this, a whole column may fit by chance.
ENOUGH_ROUNDS = 20
#: Among so many rounds, a double or a push is all but sure to come.
MANY_ROUNDS = 100
#: So many rows show what a column holds. It bounds the time that guessing takes.
SAMPLE = 300

#: A reading replaces the usual one only if that has this many times its faults, or a faulty log could pass by luck.
FAR_FEWER = 4
#: The second card is taken for the up card if it makes the play better by so many standard errors, which chance does
#: about once in 700 logs.
PLAINLY_BETTER = 3
#: A list of results, actions, bets or seats has at most so many words. The ten digits of a column of amounts are more.
MOST_WORDS = 9
#: On average, a round has at most so many rows. Longer runs of one number are shoes or sessions.
ROWS_TO_A_ROUND = 10
#: Each column that is tried for a field, and each way to seat the cards, costs a replay.
COLUMNS_TRIED, SEATINGS_TRIED = 30, 400
