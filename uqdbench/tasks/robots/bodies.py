"""The three bodies, in MuJoCo's XML.

Forward is +x. The first joint of each is the torso's free one, and the ground is the plane z = 0.
The foot of leg k is named `foot k`.
"""

from importlib.resources import files
from xml.etree import ElementTree

#: The x and y of each of the hexapod's hips, and its yaw: right front first, then clockwise.
HIPS = (
    *((0.12, -0.04, 0.3), (0.0, -0.08, 0.0), (-0.12, -0.04, -0.3)),
    *((-0.12, 0.04, 0.3), (0.0, 0.08, 0.0), (0.12, 0.04, -0.3)),
)
#: The ranges of a biped's leg: the hip's roll and its pitch, forwards, then the knee's bend.
BIPED_JOINTS = ((-0.8, 0.8), (-1.3, 1.6), (0.0, 1.4))

# The ground collides with what has a contype, and nothing else collides.
_SOLID = 'contype="1"'


def _world(defaults: str, torso: str, motors: list[str], options: str = "") -> str:
    return f"""<mujoco>
      <compiler angle="radian"/><option>{options}</option>
      <default>{defaults}</default>
      <worldbody><geom type="plane" size="0 0 1" conaffinity="1"/>{torso}</worldbody>
      <actuator>{"".join(f'<position joint="{each}"/>' for each in motors)}</actuator>
    </mujoco>"""


def hexapod(missing: tuple[int, ...], unpowered: tuple[int, ...], short: tuple[int, ...]) -> str:
    """That of Cully and others (2015)."""
    present = [leg for leg in range(len(HIPS)) if leg not in missing]
    legs = "".join(_hexapod_leg(leg, leg in unpowered, leg in short) for leg in present)
    return _world(
        """<geom type="capsule" contype="0" conaffinity="0" friction="1"/>
        <joint damping="1" armature="0.01"/>
        <position kp="20" forcerange="-4 4" ctrlrange="-1.57 1.57"/>""",
        f"""<body pos="0 0 0.1525"><freejoint/>
          <geom type="box" size="0.12 0.1 0.02" mass="1.031" {_SOLID}/>{legs}
        </body>""",
        [f"{leg} {joint}" for leg in present if leg not in unpowered for joint in range(3)],
        '<flag warmstart="disable"/>',  # Its contacts change so often that this is a tenth faster.
    )


def _hexapod_leg(leg: int, unpowered: bool, short: bool) -> str:
    x, y, yaw = HIPS[leg]
    side = 1 if y > 0 else -1
    foot = (0.07 if short else 0.14) - 0.0125
    # Most of a joint's damping is its servo's. Without it the leg swings, as far as its stops.
    limp = 'damping="0.1" range="-1.57 1.57"' if unpowered else ""
    return f"""
    <body pos="{x} {y} 0" euler="0 0 {yaw}"><joint name="{leg} 0" axis="0 0 -1" {limp}/>
      <geom fromto="0 0 0 0 {0.06 * side} 0" size="0.02" mass="0.02"/>
      <body pos="0 {0.06 * side} 0"><joint name="{leg} 1" axis="{-side} 0 0" {limp}/>
        <geom fromto="0 0 0 0 {0.085 * side} 0" size="0.02" mass="0.184"/>
        <body pos="0 {0.085 * side} 0"><joint name="{leg} 2" axis="{side} 0 0" {limp}/>
          <geom fromto="0 0 0 0 0 {-foot}" size="0.015" mass="0.04"/>
          <geom name="foot {leg}" type="sphere" pos="0 0 {-foot}" size="0.025" mass="0" {_SOLID}/>
    </body></body></body>"""


def biped() -> str:
    """That of Lehman and Stanley (2011), with the dimensions of Lehman's code."""
    legs = _biped_leg(0, 1) + _biped_leg(1, -1)
    return _world(
        """<geom type="capsule" contype="0" conaffinity="0" friction="2"/>
        <joint damping="2" armature="0.05"/>
        <position kp="18" forcerange="-5 5" ctrlrange="-3.14 3.14"/>""",
        f"""<body pos="0 0 1"><freejoint/>
          <geom fromto="0 {-1 / 6} 0 0 {1 / 6} 0" size="0.1" mass="1" {_SOLID}/>{legs}
        </body>""",
        [f"{leg} {joint}" for leg in range(2) for joint in range(3)],
    )


def _biped_leg(leg: int, side: int) -> str:
    roll, pitch, knee = (f'range="{low} {high}"' for low, high in BIPED_JOINTS)
    bone = f'<geom fromto="0 0 0 0 0 {-1 / 3}" size="{1 / 15}" mass="0.5"/>'
    hip = f'pos="0 {-side / 15} 0"'  # At the inner side of the thigh.
    return f"""
    <body pos="0 {0.2 * side} 0">
      <joint name="{leg} 0" axis="{side} 0 0" {hip} {roll}/>
      <joint name="{leg} 1" axis="0 -1 0" {hip} {pitch}/>
      {bone}
      <body pos="0 0 {-1 / 3}"><joint name="{leg} 2" axis="0 1 0" {knee}/>
        {bone}
        <geom name="foot {leg}" type="sphere" pos="0 0 -0.5" size="{1 / 6}" mass="0.1" {_SOLID}/>
    </body></body>"""


def ant() -> str:
    """Gymnasium's, in which only the torso and the lower legs, its feet, are left to collide."""
    text = (files("gymnasium") / "envs" / "mujoco" / "assets" / "ant.xml").read_text("utf-8")
    root = ElementTree.fromstring(text)
    feet = [each for each in root.iter("geom") if "ankle" in each.get("name", "")]
    for each in root.iter("geom"):
        each.attrib.pop("material", None)
        if each.get("type") == "capsule" and each not in feet:
            each.set("contype", "0")
    for leg, foot in enumerate(feet):
        foot.set("name", f"foot {leg}")
    for textures in root.findall("asset"):
        root.remove(textures)
    return ElementTree.tostring(root, "unicode")
