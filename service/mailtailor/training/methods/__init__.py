"""From bags of features to one linear model. Nothing here touches the database."""
