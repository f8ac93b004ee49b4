"""Our own four studies, which map where a tuned network beats a classical rule."""

from twogroup.comparing import CONTESTANTS
from twogroup.studies.beyond import challenges
from twogroup.studies.beyond.extension import Extension, leads, wins_from
from twogroup.studies.beyond.problems import KINDS, problem
from twogroup.studies.beyond.protocol import (
    CLAIMS,
    PROTOCOL,
    STUDIES,
    evidence,
    map_cells,
    verdicts,
)
from twogroup.studies.beyond.real import DATA_SETS, dataset
lazy from twogroup.studies.beyond.figures import draw_map
