"""`/api/v1`. Routes only translate: the logic is in `tocsin.web.service`."""
