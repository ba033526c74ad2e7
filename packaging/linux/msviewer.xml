<?xml version="1.0" encoding="UTF-8"?>
<!-- Desktops know application/dicom already. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nifti">
    <comment>NIfTI image</comment>
    <icon name="msviewer"/>
    <glob pattern="*.nii"/>
    <magic>
      <match type="string" offset="344" value="n+1\0"/>
      <match type="string" offset="4" value="n+2\0"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-nifti-gzip">
    <comment>NIfTI image, compressed</comment>
    <sub-class-of type="application/gzip"/>
    <icon name="msviewer"/>
    <glob pattern="*.nii.gz" weight="80"/>
  </mime-type>
</mime-info>
