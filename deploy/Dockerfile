FROM python:3.11-slim

# rasterio's wheel links against the system's expat.
RUN apt-get update && apt-get install --yes --no-install-recommends libexpat1 && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home tocsin \
    && install --directory --owner tocsin --mode 700 /data /cache

COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY tocsin /src/tocsin
RUN pip install --no-cache-dir --constraint /src/constraints.txt '/src[cluster,x]' && rm -rf /src

ENV TOCSIN_DATA_DIR=/data TOCSIN_CACHE_DIR=/cache/tocsin HOME=/cache
USER 10001
WORKDIR /data
ENTRYPOINT ["tocsin"]
