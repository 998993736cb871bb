"""Copy values between the items of a package, with the config of kpt's apply-replacements."""

from collections.abc import Sequence

from krm.sdk import InputError, KptConfig, Replacement, ResourceList, function
from krm_functions import run_step


class ApplyReplacements(KptConfig):
    """Apply replacements, in order."""

    replacements: Sequence[Replacement]

    def check(self) -> None:
        for replacement in self.replacements:
            if replacement.path:
                message = "ApplyReplacements cannot read a replacement from a file"
                help = "write it here, or use the kind ReplacementTransformer"
                raise InputError("field-value", message, replacement.path.at, help)


@function("apply-replacements", ApplyReplacements)
def run(items: ResourceList, config: ApplyReplacements) -> None:
    run_step("replacements", items, config, replacements=config.replacements, skip_missing_fields=True)
