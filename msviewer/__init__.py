"""Review brain MRI for multiple sclerosis lesions."""
