# `make dashboards` writes the files that this reads.
apiVersion: 1
providers:
  - name: tocsin
    type: file
    folder: Tocsin
    folderUid: tocsin
    options: { path: /etc/grafana/dashboards }
