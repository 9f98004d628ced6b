"""What the Python API returns. Field names are also the keys of `--json`. Times are ISO 8601, in UTC."""

from hardwon.results.activity import *
from hardwon.results.beliefs import *
from hardwon.results.browsing import *
from hardwon.results.exchange import *
from hardwon.results.experience import *
from hardwon.results.feedback import *
from hardwon.results.found import *
from hardwon.results.gates import *
from hardwon.results.items import *
from hardwon.results.ledger import *
from hardwon.results.lessons import *
from hardwon.results.outputs import *
from hardwon.results.overview import *
from hardwon.results.pages import *
from hardwon.results.projects import *
from hardwon.results.reflection import *
from hardwon.results.status import *
from hardwon.results.tasks import *
from hardwon.results.tidying import *
from hardwon.results.times import *
from hardwon.results.totals import *
from hardwon.results.triggers import *
from hardwon.results.upkeep import *
