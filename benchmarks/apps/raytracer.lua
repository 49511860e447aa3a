-- A ray tracer with shadows and reflections: floating point on small, short-lived objects.
local size = 400
local floor, sqrt = math.floor, math.sqrt

local Vector = {}
Vector.__index = Vector
local function vector(x, y, z) return setmetatable({ x = x, y = y, z = z }, Vector) end
function Vector:plus(o) return vector(self.x + o.x, self.y + o.y, self.z + o.z) end
function Vector:minus(o) return vector(self.x - o.x, self.y - o.y, self.z - o.z) end
function Vector:scale(k) return vector(self.x * k, self.y * k, self.z * k) end
function Vector:dot(o) return self.x * o.x + self.y * o.y + self.z * o.z end
function Vector:unit() return self:scale(1.0 / sqrt(self:dot(self))) end

local Sphere = {}
Sphere.__index = Sphere
function Sphere:intersect(r)
  local offset = self.center:minus(r.origin)
  local along = offset:dot(r.direction)
  local square = self.radius * self.radius - offset:dot(offset) + along * along
  return square < 0.0 and -1.0 or along - sqrt(square)
end
function Sphere:normal(point) return point:minus(self.center):unit() end
function Sphere:color_at() return self.color end

local Checkerboard = { up = vector(0.0, 1.0, 0.0), dark = vector(0.1, 0.1, 0.1), light = vector(0.9, 0.9, 0.9) }
Checkerboard.__index = Checkerboard
function Checkerboard:intersect(r)
  return r.direction.y > -0.001 and -1.0 or (self.height - r.origin.y) / r.direction.y
end
function Checkerboard:normal() return self.up end
function Checkerboard:color_at(point)
  return (floor(point.x + 10000.0) + floor(point.z + 10000.0)) % 2 == 0 and self.dark or self.light
end

local Scene = { sky = vector(0.2, 0.3, 0.5) }
Scene.__index = Scene

function Scene:nearest(r)
  local best
  for _, shape in ipairs(self.shapes) do
    local distance = shape:intersect(r)
    if distance > 0.0001 and (not best or distance < best.distance) then
      best = { shape = shape, distance = distance }
    end
  end
  return best
end

function Scene:trace(r, depth)
  local found = self:nearest(r)
  if not found then return self.sky end
  local shape, point = found.shape, r.origin:plus(r.direction:scale(found.distance))
  local normal, brightness = shape:normal(point), 0.1
  for _, light in ipairs(self.lights) do
    local toward = light:minus(point):unit()
    local facing = normal:dot(toward)
    if facing > 0.0 and not self:nearest({ origin = point, direction = toward }) then
      brightness = brightness + facing * 0.5
    end
  end
  local color = shape:color_at(point):scale(brightness * (1.0 - shape.shine))
  if depth == 0 then return color end
  local bounce = r.direction:minus(normal:scale(2.0 * normal:dot(r.direction)))
  return color:plus(self:trace({ origin = point, direction = bounce }, depth - 1):scale(shape.shine))
end

local function make_scene()
  local shapes = { setmetatable({ height = -1.0, shine = 0.25 }, Checkerboard) }
  for i = 0, 11 do
    shapes[#shapes + 1] = setmetatable({
      center = vector(i % 4 * 2.0 - 3.0, i % 3 * 0.5, 5.0 + floor(i / 4) * 2.5),
      radius = 0.6 + i % 3 * 0.15,
      color = vector(i / 12, 0.5, 1.0 - i / 12),
      shine = 0.4,
    }, Sphere)
  end
  return setmetatable({ shapes = shapes, lights = { vector(-6.0, 8.0, 0.0), vector(5.0, 6.0, 2.0) } }, Scene)
end

local function render(world)
  local eye = vector(0.0, 1.5, -1.0)
  local red, green, blue = 0, 0, 0
  for row = 0, size - 1 do
    for column = 0, size - 1 do
      local direction = vector((column + 0.5) / size - 0.5, 0.3 - (row + 0.5) / size, 0.9):unit()
      local color = world:trace({ origin = eye, direction = direction }, 4)
      red = red + floor(color.x * 255.0)
      green = green + floor(color.y * 255.0)
      blue = blue + floor(color.z * 255.0)
    end
  end
  print(string.format("%d %d %d", red, green, blue))
end

render(make_scene())
