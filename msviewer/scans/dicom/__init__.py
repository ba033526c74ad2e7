"""DICOM images to series: headers, grouping, slice positions and pixels."""
