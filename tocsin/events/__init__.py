"""UCDP and ACLED event files, and labelling posts against them."""
