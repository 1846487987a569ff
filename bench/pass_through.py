"""A stage on pyarrow that hands back every batch."""

import ingot  # type: ignore[import]

ingot.write_batches(ingot.read_batches())
