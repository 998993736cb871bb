"""`krm export`: write what each cluster would get to files, and remove the files of objects that are gone."""
