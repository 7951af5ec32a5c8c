global:
  scrape_interval: 15s
  evaluation_interval: 15s

# Leave out the second where `tocsin run` does all the work.
rule_files: [rules.yml, cluster-rules.yml]

scrape_configs:
  - job_name: tocsin
    authorization: { credentials_file: /run/tocsin/token }
    # Compose answers a service's name with the address of each of its containers, so scaled workers are found.
    dns_sd_configs:
      - { type: A, port: 9464, names: [collector, locate, score, score-gpu, aggregate, alerts] }
      - { type: A, port: 8000, names: [server] }
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: job, replacement: tocsin-$1 }
