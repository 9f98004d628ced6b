"""Results as plain text, for people at a terminal and for agents through MCP."""

from hardwon.render.activity import *
from hardwon.render.beliefs import *
from hardwon.render.experience import *
from hardwon.render.figures import *
from hardwon.render.forgetting import *
from hardwon.render.found import *
from hardwon.render.items import *
from hardwon.render.ledger import *
from hardwon.render.outputs import *
from hardwon.render.projects import *
from hardwon.render.reflection import *
from hardwon.render.repair import *
from hardwon.render.status import *
from hardwon.render.tasks import *
from hardwon.render.tidying import *
from hardwon.render.totals import *
