"""Write the built-in gazetteer and lexicon into the folder given as the argument."""

import gc
import sys
from pathlib import Path

from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.lexicon import Lexicon
from tocsin.geo.sources.vocabulary import collect_vocabulary
from tocsin.geo.sources.world import world_entries

if __name__ == "__main__":
    gc.disable()  # Millions of records and no cycles: collecting would only rescan them.
    folder = Path(sys.argv[1])
    Gazetteer.write(folder, list(world_entries()), declined_from=5000)
    Lexicon.write(folder, *collect_vocabulary(Gazetteer(folder)))
