from .degradation import Degradation as Degradation
from .errors import InputError as InputError
from .imaging.blur import MTF as MTF
from .imaging.blur import Kernel as Kernel
from .io import read as read
from .metrics import Scorer as Scorer
from .pipeline.reconstruction import reconstruct as reconstruct
from .pipeline.reconstruction import steps as steps
from .study.comparing import compare as compare
from .study.estimation import estimate as estimate

__version__: str
