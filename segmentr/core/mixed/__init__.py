"""Tables that mix numbers and categories: K-Prototypes, Gower distance and K-Medoids."""
