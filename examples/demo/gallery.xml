<!-- A corner of a gallery: a painting, a ball on a plinth, and one lamp. -->
<scene version="3.0.0">
    <default name="res" value="128"/>
    <default name="spp" value="64"/>

    <integrator type="path">
        <integer name="max_depth" value="5"/>
    </integrator>

    <sensor type="perspective">
        <float name="fov" value="38"/>
        <transform name="to_world">
            <lookat origin="0.9, 1.35, 3.9" target="0, 1.1, 0" up="0, 1, 0"/>
        </transform>
        <sampler type="independent">
            <integer name="sample_count" value="$spp"/>
        </sampler>
        <film type="hdrfilm">
            <integer name="width" value="$res"/>
            <integer name="height" value="$res"/>
            <rfilter type="tent"/>
        </film>
    </sensor>

    <bsdf type="diffuse" id="painting">
        <texture type="bitmap" name="reflectance">
            <string name="filename" value="painting.png"/>
        </texture>
    </bsdf>
    <bsdf type="diffuse" id="ball">
        <rgb name="reflectance" value="0.05, 0.45, 0.4"/>
    </bsdf>
    <bsdf type="diffuse" id="plaster">
        <rgb name="reflectance" value="0.7, 0.68, 0.64"/>
    </bsdf>
    <bsdf type="diffuse" id="wood">
        <rgb name="reflectance" value="0.22, 0.11, 0.05"/>
    </bsdf>

    <shape type="rectangle" id="lamp">
        <transform name="to_world">
            <scale value="0.5"/>
            <lookat origin="1.6, 3.2, 2.6" target="0, 1, 0" up="0, 1, 0"/>
        </transform>
        <emitter type="area">
            <rgb name="radiance" value="42, 41, 39"/>
        </emitter>
    </shape>

    <shape type="rectangle" id="floor">
        <transform name="to_world">
            <scale value="4"/>
            <rotate x="1" angle="-90"/>
        </transform>
        <ref id="wood"/>
    </shape>
    <shape type="rectangle" id="back_wall">
        <transform name="to_world">
            <scale value="4"/>
        </transform>
        <ref id="plaster"/>
    </shape>
    <shape type="rectangle" id="side_wall">
        <transform name="to_world">
            <scale value="4"/>
            <rotate y="1" angle="90"/>
            <translate x="-1.35"/>
        </transform>
        <ref id="plaster"/>
    </shape>

    <shape type="cube" id="frame">
        <transform name="to_world">
            <scale x="0.81" y="0.81" z="0.03"/>
            <translate x="-0.3" y="1.4" z="0.03"/>
        </transform>
        <ref id="wood"/>
    </shape>
    <!-- A texture's first row lies along a rectangle's lower edge, so this one is turned over. -->
    <shape type="rectangle" id="canvas">
        <transform name="to_world">
            <scale value="0.75"/>
            <rotate z="1" angle="180"/>
            <translate x="-0.3" y="1.4" z="0.065"/>
        </transform>
        <ref id="painting"/>
    </shape>

    <shape type="cube" id="plinth">
        <transform name="to_world">
            <scale x="0.22" y="0.17" z="0.22"/>
            <rotate y="1" angle="-20"/>
            <translate x="0.85" y="0.17" z="0.6"/>
        </transform>
        <ref id="plaster"/>
    </shape>
    <shape type="sphere" id="sculpture">
        <point name="center" x="0.85" y="0.58" z="0.6"/>
        <float name="radius" value="0.24"/>
        <ref id="ball"/>
    </shape>
</scene>
