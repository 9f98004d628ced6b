"""The examination, on request."""

from hardwon.doctor.examination import examine
from hardwon.doctor.records import Diagnosis
from hardwon.runtime.action import Fresh, reads
from hardwon.runtime.runtime import Runtime
from hardwon.setup.actions import agent_site


@reads(Fresh.AS_IS)
def diagnose(runtime: Runtime) -> Diagnosis:
    """Test each link from the agents to the store. It reads the settings afresh, as a hook would."""
    return examine(agent_site(runtime))
