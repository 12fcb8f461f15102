<?xml version="1.0" encoding="windows-1252"?>
<!-- Every element, and no need of another file. -->
<scene version="3.0.0">
  <default name="n" value="2"/>
  <path value="."/>
  <bsdf type="diffuse" id="paint"><rgb name="reflectance" value="0.1, 0.2 0.3"/></bsdf>
  <alias id="paint" as="red"/>
  <emitter type="point"><spectrum name="intensity" value="400:1, 500:$n"/><point name="position" x="1" y="2" z="3"/></emitter>
  <shape type="obj">
    <string name="filename" value="input.xml"/><boolean name="materials" value="false"/>
    <integer name="count" value="$n"/><float name="size" value="1e-3"/><vector name="axis" value="0 0 1"/>
    <transform name="to_world">
      <scale value="2"/><rotate z="1" angle="90"/><translate x="1"/><matrix value="1 0 0 0 1 0 0 0 1"/>
      <lookat origin="0 0 1" target="0 0 0" up="0 1 0"/>
    </transform>
    <ref id="red"/>
  </shape>
</scene>
