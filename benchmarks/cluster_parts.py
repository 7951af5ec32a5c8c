"""The processes that benchmarks/cluster.py starts beside the real commands."""

import asyncio
import os
import sys
import time
import zlib


def bare_agent(address, topic, posts):
    """The obvious faust program: one JSON post a record, and no work at all. Prints its posts a second."""
    import faust

    async def main():
        app = faust.App(
            topic,
            broker=f"kafka://{address}",
            web_enabled=False,
            datadir=os.environ["TOCSIN_DATA_DIR"],
            topic_disable_leader=True,
            topic_allow_declare=False,
        )

        @app.agent(app.topic(topic))
        async def count(stream):
            seen = 0
            async for _ in stream:
                seen += 1
                if seen == int(posts) // 10:
                    began = time.perf_counter()
                if seen == int(posts):
                    print(0.9 * seen / (time.perf_counter() - began), flush=True)
                    os._exit(0)

        await app.start()
        await asyncio.Event().wait()

    asyncio.run(main())


def without_scoring():
    """The real command, with a model that costs nothing and flags one post in five, about as the real one does."""
    from tocsin import cli
    from tocsin.app import parts
    from tocsin.records import ModelInfo

    class NoModel:
        model = ModelInfo("none", "0", {"violence": 0.5, "airstrike": 0.5})

        def score(self, texts):
            return [(0.1, 0.1) if zlib.crc32(text.encode()) % 5 else (0.9, 0.1) for text in texts]

    parts.scorer = lambda settings: NoModel()
    cli.main()


if __name__ == "__main__":
    bare_agent(*sys.argv[2:]) if sys.argv[1] == "bare" else without_scoring()
