"""The step for a function that is not ours."""

from krm.build.plan import Role, Step
from krm.build.steps import StepMaker
from krm.kyaml.errors import InputError
from krm.kyaml.resource import Resource


def third_party_step(make: StepMaker, config: Resource, role: Role) -> Step:
    raise InputError("function-disabled", f"the function for {config} is not enabled", config.at)
