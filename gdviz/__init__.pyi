# The public names as type checkers and editors see them. `__init__.py` loads each on first use.

from gdviz.analysis.info import info as info
from gdviz.base.errors import GdvizError as GdvizError
from gdviz.lab.explore import explore as explore
from gdviz.lessons import lesson as lesson
from gdviz.lessons.points import Points as Points
from gdviz.panels.accuracy import Accuracy as Accuracy
from gdviz.panels.backprop import Backprop as Backprop
from gdviz.panels.confusion import Confusion as Confusion
from gdviz.panels.contour import Contour as Contour
from gdviz.panels.cost import Cost as Cost
from gdviz.panels.examples import Examples as Examples
from gdviz.panels.fit import Fit as Fit
from gdviz.panels.network import Network as Network
from gdviz.panels.rate import Rate as Rate
from gdviz.panels.slice import Slice as Slice
from gdviz.panels.surface import Surface as Surface
from gdviz.panels.update import Update as Update
from gdviz.panels.weights import Weights as Weights
from gdviz.read.from_log import read_log as read_log
from gdviz.read.history import from_history as from_history
from gdviz.read.table import read_table as read_table
from gdviz.record.keras.callback import KerasRecorder as KerasRecorder
from gdviz.record.loop.recorder import Recorder as Recorder
from gdviz.run.file import load as load
from gdviz.run.run import Run as Run
from gdviz.scene.beats import Beat as Beat
from gdviz.scene.scene import Scene as Scene
from gdviz.scene.scene import animate as animate
from gdviz.scene.scene import save_deck as save_deck
from gdviz.stage.panel import Panel as Panel
from gdviz.train.descend import descend as descend
from gdviz.train.fit import fit as fit

__version__: str
