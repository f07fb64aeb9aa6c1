"""Building blocks of the architectures. Each speed trick is tested against its plain form."""
