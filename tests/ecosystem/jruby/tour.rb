# The standard library, metaprogramming and Java integration, hot enough for JRuby's own compiler.
require 'bigdecimal'
require 'digest'
require 'erb'
require 'json'
require 'yaml'

def check(name) = puts("#{name}\t#{yield.inspect}")
def fibonacci(n) = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)

Point = Struct.new(:x, :y) do
  def +(other) = Point.new(x + other.x, y + other.y)
end

random = Random.new(1)
words = Array.new(30_000) { Array.new(random.rand(2..5)) { (97 + random.rand(6)).chr }.join }
counts = words.tally.sort.to_h

check('recursion') { fibonacci(29) }
check('big integers') { (1..2000).reduce(:*).digits.sum }
check('decimals') { BigDecimal('2').sqrt(30).round(25).to_s }
check('structs') { (1..300_000).reduce(Point.new(0, 0.0)) { |sum, i| sum + Point.new(i, 1.0 / i) }.to_a }
check('regexps') { words.join(' ').gsub(/(\w)\1+/) { Regexp.last_match(1).upcase }.count('A-Z') }
check('json') { [Digest::SHA256.hexdigest(JSON.generate(counts)), JSON.parse(JSON.generate(counts)) == counts] }
check('yaml') { YAML.safe_load(counts.to_yaml) == counts }
check('templates') { ERB.new('<% 3.times do |i| %><%= i * i %> <% end %>').result }
check('fibers') { Enumerator.produce(1) { |n| n * 3 % 1009 }.then { |numbers| Array.new(2000) { numbers.next }.sum } }
check('threads') { Array.new(4) { |t| Thread.new { words.select { |word| word.sum % 4 == t }.size } }.map(&:value) }
check('redefinition') do
  (1..20).sum do |round|
    Point.define_method(:size) { x * round + y }
    (1..20_000).sum { |i| Point.new(i, 1).size }
  end
end
check('exceptions') { (1..5000).count { |i| Integer(i.to_s(11), 10) && false rescue true } }
check('java') { java.util.TreeSet.new(counts.values).head_set(100).stream.map_to_long { |count| count * 2 }.sum }
check('subprocess') { `echo é`.strip }
