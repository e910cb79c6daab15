"""What `evaluate` should find, and by how much a figure may fall behind test/baseline.json."""

from typing import NamedTuple

STRANGER_LIMIT = 1  # percent, in every row and for every recognizer

# Another processor moves each figure a little. The sign says which way is worse.
LEEWAY = {
    "found %": -1.1,
    "near frontal, found %": -1.1,
    "covering right %": -1.1,
    "false faces": 2,
    "yaw error, degrees": 0.3,
    "pitch error, degrees": 0.3,
    "eye error": 0.002,
    "roll error, degrees": 0.1,
    "roll within 2.5 degrees %": -0.7,
    "rank-1 %": -1.5,
    "named %": -2,
    "misnamed %": 0.25,
    "refused %": 1,
    "another person caught %": -1,
}


class Target(NamedTuple):
    row: str
    measure: str
    limit: float
    is_least: bool = True

    def is_met(self, figures):
        value = figures[self.row][self.measure]
        return value >= self.limit if self.is_least else value <= self.limit

    def __str__(self):
        return f"{self.row}: {self.measure} at {'least' if self.is_least else 'most'} {self.limit}"


def at_most(row, measure, limit):
    return Target(row, measure, limit, False)


def behind(figures, baseline):
    """What is worse than the baseline by more than its leeway, with the old and new values."""
    return {
        (name, measure): (row[measure], figures[name][measure])
        for name, row in baseline.items()
        for measure in row.keys() & LEEWAY.keys() & figures.get(name, {}).keys()
        if (figures[name][measure] - row[measure]) / LEEWAY[measure] > 1
    }


def over_the_stranger_limit(figures):
    rates = {name: row.get("strangers named %", 0) for name, row in figures.items()}
    return {name: rate for name, rate in rates.items() if rate > STRANGER_LIMIT}


RACES = ("Black", "East Asian", "Indian", "Latino/Hispanic", "Middle Eastern", "Southeast Asian")
GROUPS = [f"wild_faces, {g}" for g in (*RACES, "White", "female", "male", "60 and over")]
ROLLED = "imm from -90 to 90 degrees, as video"
CLEAR = "10 enrolled from 3 clear photos"
# The share that is named: by hog-bow, and by sface.
NAMED = {
    "lfw, 10 enrolled from 1": (70, 96),
    "lfw, 10 enrolled from 3": (90, 99),
    "imm, 10 enrolled from 1": (95, 99.5),
    "office, 10 enrolled from their first 3": (98, 99.5),
    f"imm with eyes 10 px apart, {CLEAR}": (65, 95),
    f"imm at a tenth of the light, {CLEAR}": (65, 90),
    f"imm with eyes 30 px apart and 9 px of motion blur, {CLEAR}": (85, 98),
    f"imm in a mask, {CLEAR}": (65, 95),
    "head_poses at 45 degrees of yaw, level, 10 enrolled from 3": (80, 97),
}
TARGETS = [
    Target("wild_faces", "found %", 96),
    *(Target(group, "near frontal, found %", 97) for group in GROUPS),
    at_most("wild_faces", "near frontal, best group less worst", 2),
    *(at_most(group, "mask reported %", 3) for group in GROUPS),
    Target("head_poses at 60 degrees of yaw", "found %", 98),
    Target("head_poses at 75 degrees of yaw", "found %", 95),
    Target("head_poses at 90 degrees of yaw", "found %", 92),
    at_most("head_poses", "yaw error, degrees", 14),
    at_most("head_poses", "pitch error, degrees", 11),
    Target("masks, masked", "found %", 90),
    Target("masks, masked", "covering right %", 97),
    Target("masks, bare", "covering right %", 97),
    Target("scenes", "found %", 95),
    at_most("scenes", "false faces", 10),
    at_most("no_faces", "false faces a scene", 0.05),
    Target("imm at a tenth of the light", "found %", 95),
    *(Target(name, "found %", 99) for name in ("lfw_eyes", "imm", "orl")),
    Target("imm", "eye-pair overlap above 0.75 %", 97),
    at_most("lfw_eyes", "eye error", 0.032),
    at_most("lfw_eyes", "roll error, degrees", 0.9),
    at_most("imm", "roll error, degrees", 0.67),
    Target("lfw_eyes", "roll within 2.5 degrees %", 96),
    Target(ROLLED, "roll within 2.5 degrees %", 95),
    at_most(ROLLED, "99% of them within, s", 1),
    Target("lfw, 150 enrolled from 1", "rank-1 %", 92),
    Target("lfw, 150 enrolled from 2", "rank-1 %", 85),
    Target("lfw, 150 enrolled from 3", "rank-1 %", 90),
    Target("sface: lfw, 150 enrolled from 1", "rank-1 %", 99.3),
    Target("imm, 10 enrolled from 3", "named %", 90),
    *(Target(row, "named %", limit) for row, (limit, _) in NAMED.items()),
    *(Target(f"sface: {row}", "named %", limit) for row, (_, limit) in NAMED.items()),
    Target("sface: masks, 10 enrolled from the bare photo", "named %", 27),
    at_most("lfw_150x7", "refused %", 3),
    at_most("imm photos in a cap", "refused %", 3),
    at_most("imm photos in a scarf", "refused %", 3),
    *(Target(f"{name} photos", "another person caught %", 98) for name in ("imm", "office")),
    at_most("12 people of lfw_150x7", "rightly filed people flagged", 1),
    Target("12 people of lfw_150x7", "misfiled photo found %", 90),
    at_most("sface: 12 people of lfw_150x7", "rightly filed people flagged", 1),
    Target("sface: 12 people of lfw_150x7", "misfiled photo found %", 90),
]
